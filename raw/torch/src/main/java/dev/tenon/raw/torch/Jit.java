package dev.tenon.raw.torch;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.ByRef;
import org.bytedeco.javacpp.annotation.Cast;
import org.bytedeco.javacpp.annotation.Const;
import org.bytedeco.javacpp.annotation.MemberGetter;
import org.bytedeco.javacpp.annotation.Name;
import org.bytedeco.javacpp.annotation.Namespace;
import org.bytedeco.javacpp.annotation.Opaque;
import org.bytedeco.javacpp.annotation.Platform;
import org.bytedeco.javacpp.annotation.StdString;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/**
 * libtorch's graphs and schemas. No pointer here has a deallocator, so none takes JavaCPP's lock or joins a {@code
 * PointerScope}: a graph owns its parts until it is disposed of. A {@code long} is a value, as in {@link Stacks}, and an
 * {@code int} kind is an interned symbol. One graph is for one thread at a time.
 */
@Platform(include = "tenon_call.h")
public final class Jit {
    /** A module's methods. */
    public static final int METHODS = 0;
    /** The hooks that run before its {@code forward}. */
    public static final int PRE_HOOKS = 1;
    /** The hooks that run after its {@code forward}. */
    public static final int HOOKS = 2;

    static {
        LibTorch.loadUnlessGenerating();
    }

    private Jit() {}

    /** A reference to a {@code torch::jit::Graph}. */
    @Opaque
    @Name("tenon::GraphRef")
    public static class Graph extends Pointer {
        private Graph() {}

        @MemberGetter
        @Name("get()->block_")
        public native @NotNull Block block();

        @Name("get()->create")
        public native @NotNull Node create(@Cast("c10::Symbol") int kind, int outputs);

        @StdString
        @Name("get()->toString")
        public native @NotNull String print(@Cast("bool") boolean sourceLocations);
    }

    /** A list of nodes, between one that yields its inputs and one that takes its outputs. */
    @Opaque
    @Name("torch::jit::Block")
    public static class Block extends Pointer {
        private Block() {}

        @MemberGetter
        @Name("input_")
        public native @NotNull Node inputNode();

        @MemberGetter
        @Name("output_")
        public native @NotNull Node outputNode();

        @MemberGetter
        @Name("owning_node_")
        public native @Nullable Node owner();
    }

    /** One operation. */
    @Opaque
    @Name("torch::jit::Node")
    public static class Node extends Pointer {
        private Node() {}

        @MemberGetter
        @Name("kind_.value")
        public native int kind();

        @Name("inputs_.size")
        public native int inputCount();

        @Name("inputs_.at")
        public native @NotNull Value input(int index);

        @Name("outputs_.size")
        public native int outputCount();

        @Name("outputs_.at")
        public native @NotNull Value output(int index);

        @Name("blocks_.size")
        public native int blockCount();

        @Name("blocks_.at")
        public native @NotNull Block block(int index);

        @MemberGetter
        @Name("owning_block_")
        public native @NotNull Block owner();

        @MemberGetter
        @Name("next_in_graph[0]")
        public native @NotNull Node next();

        @Const
        public native @Nullable Schema maybeSchema();

        @Cast("bool")
        public native boolean hasSideEffects();

        @Cast("bool")
        public native boolean isBefore(@NotNull Node other);

        public native @NotNull Block addBlock();

        public native @NotNull Value addInput(@NotNull Value value);

        public native @NotNull Value addOutput();

        public native void eraseOutput(int index);

        public native @NotNull Value replaceInput(int index, @NotNull Value value);

        /** Copies the place in the source, and any attributes. */
        public native void cloneFrom(@NotNull Node other);

        public native @NotNull Node insertBefore(@NotNull Node other);

        public native void moveBefore(@NotNull Node other);

        public native void destroy();
    }

    /** An output of a node, or an input of a block. */
    @Opaque
    @Name("torch::jit::Value")
    public static class Value extends Pointer {
        private Value() {}

        @MemberGetter
        @Name("node_")
        public native @NotNull Node node();

        @MemberGetter
        @Name("offset_")
        public native int offset();

        @Name("type_.repr_.get")
        public native @NotNull Type type();

        @Name("uses_.size")
        public native int useCount();

        @ByRef
        @Name("uses_.at")
        public native @NotNull Use use(int index);

        public native void replaceAllUsesWith(@NotNull Value other);

        public native void replaceAllUsesAfterNodeWith(@NotNull Node node, @NotNull Value other);
    }

    /** One input of one node. */
    @Opaque
    @Name("torch::jit::Use")
    public static class Use extends Pointer {
        private Use() {}

        @MemberGetter
        public native @NotNull Node user();

        @MemberGetter
        public native int offset();
    }

    /** A TorchScript type. */
    @Opaque
    @Name("c10::Type")
    public static class Type extends Pointer {
        private Type() {}

        /** Its {@code TypeKind}. */
        @MemberGetter
        @Name("kind_")
        public native int kind();

        @StdString
        public native @NotNull String str();

        @Cast("bool")
        public native boolean is_module();
    }

    /** What an operator or method takes and returns. */
    @Opaque
    @Name("c10::FunctionSchema")
    public static class Schema extends Pointer {
        private Schema() {}

        @MemberGetter
        @StdString
        @Name("name_.name")
        public native @NotNull String name();

        @MemberGetter
        @StdString
        @Name("name_.overload_name")
        public native @NotNull String overload();

        @Name("arguments_.size")
        public native int argumentCount();

        @ByRef
        @Name("arguments_.at")
        public native @NotNull Argument argument(int index);

        @Name("returns_.size")
        public native int resultCount();

        @ByRef
        @Name("returns_.at")
        public native @NotNull Argument result(int index);
    }

    /** An argument or result in a schema. */
    @Opaque
    @Name("c10::Argument")
    public static class Argument extends Pointer {
        private Argument() {}

        @MemberGetter
        @StdString
        @Name("name_")
        public native @NotNull String name();

        @Name("type_.repr_.get")
        public native @NotNull Type type();

        @Name("real_type_.repr_.get")
        public native @NotNull Type realType();

        @Name("N_.value_or")
        public native int sizeOr(int absent);

        @MemberGetter
        @Cast("bool")
        @Name("kwarg_only_")
        public native boolean keywordOnly();

        @Cast("bool")
        @Name("alias_info_.operator bool")
        public native boolean isAliased();
    }

    /** A method, which its module owns. */
    @Opaque
    @Name("torch::jit::GraphFunction")
    public static class Method extends Pointer {
        private Method() {}

        @MemberGetter
        @StdString
        @Name("name_.name_")
        public native @NotNull String name();

        @Const
        @ByRef
        public native @NotNull Schema getSchema();
    }

    /** A list of registered operators. */
    @Opaque
    @Name("tenon::Operators")
    public static class Operators extends Pointer {
        private Operators() {}

        public native int size();
    }

    /** An empty graph, to dispose of. */
    @Namespace("tenon")
    public static native @NotNull Graph newGraph();

    /** A copy that shares the constants, to dispose of. */
    @Namespace("tenon")
    public static native @NotNull Graph copyGraph(@NotNull Graph graph);

    /** A method's graph with its calls inlined, to dispose of. */
    @Namespace("tenon")
    public static native @NotNull Graph graphOf(@NotNull Method method);

    /** Frees a graph and its parts. */
    @Namespace("tenon")
    public static native void dispose(@NotNull Graph graph);

    /** Fills an empty graph from libtorch's text form. */
    @Namespace("tenon")
    public static native void parseGraph(@NotNull Graph graph, @NotNull String text);

    /** Inlines calls and forks. */
    @Namespace("tenon")
    public static native void inlineCalls(@NotNull Graph graph);

    /** Removes nodes that no result or side effect needs. */
    @Namespace("tenon")
    public static native void removeDeadCode(@NotNull Graph graph);

    /** Runs the nodes whose inputs are constant. */
    @Namespace("tenon")
    public static native void foldConstants(@NotNull Graph graph, @Cast("bool") boolean tensorsToo);

    /** Gives a value the type of another. */
    @Namespace("tenon")
    public static native void copyType(@NotNull Value to, @NotNull Value from);

    /** Gives a value the type of what it holds at run time. */
    @Namespace("tenon")
    public static native void setTypeOf(@NotNull Value to, long value);

    /** Adds a constant at the end, unless libtorch refuses the value. */
    @Namespace("tenon")
    public static native @Nullable Value appendConstant(@NotNull Graph graph, long value);

    /** Makes a tensor constant hold another tensor, of any layout. */
    @Namespace("tenon")
    public static native void replaceTensor(@NotNull Node constant, long tensor);

    /** A constant's value, to free, or 0 if it is not a constant. */
    @Namespace("tenon")
    public static native long constantOf(@NotNull Value value);

    /** The name that a {@code prim::GetAttr} or {@code prim::SetAttr} uses. */
    @Namespace("tenon")
    @StdString
    public static native @NotNull String attributeName(@NotNull Node node);

    /** The attribute that a node would read from an object, to free. */
    @Namespace("tenon")
    public static native long attributeOf(long object, @NotNull Node getAttr);

    /** Sets an object's attribute to None, whatever its type. */
    @Namespace("tenon")
    public static native void clearAttribute(long object, @NotNull String name);

    /** One of a module's {@link #METHODS}, {@link #PRE_HOOKS} or {@link #HOOKS}, or null past the last. */
    @Namespace("tenon")
    public static native @Nullable Method functionOf(long module, int list, int index);

    /** Appends a copy of a graph that has one output, fed with the inputs of a node, and returns that output. */
    @Namespace("tenon")
    public static native @NotNull Value appendGraph(
            @NotNull Graph graph, @NotNull Graph callee, @NotNull Node arguments);

    /** The overloads of one name, or every operator for an empty one, to dispose of. */
    @Namespace("tenon")
    public static native @NotNull Operators operatorsNamed(@NotNull String name);

    /** Frees the list. The schemas stay. */
    @Namespace("tenon")
    public static native void dispose(@NotNull Operators operators);

    /** One operator's schema. */
    @Namespace("tenon")
    @Const
    public static native @NotNull Schema schemaAt(@NotNull Operators operators, int index);

    /** A schema as Python prints it. */
    @Namespace("tenon")
    @StdString
    public static native @NotNull String textOf(@NotNull Schema schema);

    /** The type of a container's items, or null past the last. */
    @Namespace("tenon")
    public static native @Nullable Type containedType(@NotNull Type type, int index);

    /** The default, borrowed from the schema, or 0. */
    @Namespace("tenon")
    public static native long defaultOf(@NotNull Argument argument);

    /** Whether the operator writes to the argument or its items. */
    @Namespace("tenon")
    @Cast("bool")
    public static native boolean isWritten(@NotNull Argument argument);

    /** Interns a name such as {@code aten::add}, for the life of the process. */
    @Namespace("tenon")
    public static native int symbol(@NotNull String name);

    /** The name of a symbol. */
    @Namespace("tenon")
    public static native @NotNull String symbolName(int symbol);
}
