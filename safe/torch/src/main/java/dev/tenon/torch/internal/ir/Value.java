package dev.tenon.torch.internal.ir;

import dev.tenon.raw.torch.Jit;
import dev.tenon.torch.internal.boxed.Boxed;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.TorchType;
import java.util.ArrayList;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/** An output of a node, or an input of a block. */
public record Value(Graph graph, Jit.Value raw) {
    /** One input of one node. A block's outputs are the inputs of its {@code prim::Return}. */
    public record Use(Node node, int index) {}

    /** What yields it; for an input of a block, a {@code prim::Param}. */
    public Node node() {
        return new Node(graph, raw.node());
    }

    /** Which of its node's outputs this is. */
    public int index() {
        return raw.offset();
    }

    public TorchType type() {
        return TorchType.of(raw.type());
    }

    public TorchType.Kind kind() {
        return TorchType.Kind.of(raw.type());
    }

    /** Gives this value the type of another, even one that {@link TorchType} can't express. */
    public void copyTypeFrom(Value other) {
        Jit.copyType(raw, other.raw);
    }

    /** The qualified name of an object's class, without the part that tells apart several compilations of one class. */
    public String getClassName() {
        return raw.type().str().replaceFirst("___torch_mangle_\\d+\\.", "");
    }

    public void setType(TorchType type) {
        Jit.copyType(raw, type.prototype());
    }

    public List<Use> uses() {
        List<Use> uses = new ArrayList<>();
        for (int i = 0; i < raw.useCount(); i++) {
            Jit.Use use = raw.use(i);
            uses.add(new Use(new Node(graph, use.user()), use.offset()));
        }
        return uses;
    }

    public boolean isUsed() {
        return raw.useCount() > 0;
    }

    /** The node that uses this, if there is exactly one use and it is in the same block. */
    public @Nullable Node soleUser() {
        Node user = raw.useCount() == 1 ? new Node(graph, raw.use(0).user()) : null;
        return user != null && user.owner().equals(node().owner()) ? user : null;
    }

    public void replaceWith(Value other) {
        raw.replaceAllUsesWith(other.raw);
    }

    public boolean isConstant() {
        return node().is("prim::Constant");
    }

    public boolean isNone() {
        return kind() == TorchType.Kind.NONE
                || (isConstant() && kind() == TorchType.Kind.OPTIONAL && literal() == null);
    }

    /** A reference to a constant's value, to close; null if this is not a constant. */
    public @Nullable Handle constant() {
        long address = isConstant() && kind() != TorchType.Kind.OTHER ? Jit.constantOf(raw) : 0;
        return address == 0 ? null : Handle.adopt(address);
    }

    /** A constant that is no tensor as a Java value, with a {@code List} for a list; or else {@code Opaque.VALUE}. */
    public @Nullable Object literal() {
        try (Handle constant = kind() == TorchType.Kind.OPTIONAL || !type().mayHoldTensors() ? constant() : null) {
            Object value = constant == null || constant.isTensor() ? Boxed.Opaque.VALUE : constant.read();
            return value instanceof Boxed.ListOf list ? list.items() : value;
        }
    }

    /** Spelt out, like {@link TorchType#equals}. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Value that && raw.address() == that.raw.address();
    }

    @Override
    public int hashCode() {
        return Long.hashCode(raw.address());
    }
}
