package dev.tenon.tensorflow.internal.kernel;

import static dev.tenon.raw.tensorflow.KernelApi.TF_OpKernelConstruction_Failure;
import static dev.tenon.raw.tensorflow.KernelApi.TF_OpKernelConstruction_GetName;
import static dev.tenon.raw.tensorflow.KernelApi.TF_OpKernelConstruction_GetNodeDef;
import static dev.tenon.raw.tensorflow.KernelApi.TF_RegisterKernelBuilder;
import static dev.tenon.raw.tensorflow.RegistryApi.TF_NewOpDefinitionBuilder;
import static dev.tenon.raw.tensorflow.RegistryApi.TF_OpDefinitionBuilderAddAttr;
import static dev.tenon.raw.tensorflow.RegistryApi.TF_OpDefinitionBuilderAddInput;
import static dev.tenon.raw.tensorflow.RegistryApi.TF_OpDefinitionBuilderAddOutput;
import static dev.tenon.raw.tensorflow.RegistryApi.TF_OpDefinitionBuilderSetIsStateful;
import static dev.tenon.raw.tensorflow.RegistryApi.TF_RegisterOpDefinition;
import static java.util.Objects.requireNonNull;

import dev.tenon.raw.tensorflow.TF_OpDefinitionBuilder;
import dev.tenon.raw.tensorflow.TF_OpKernelConstruction;
import dev.tenon.raw.tensorflow.TF_StringView;
import dev.tenon.raw.tensorflow.internal.KernelGlue;
import dev.tenon.tensorflow.internal.Addresses;
import dev.tenon.tensorflow.internal.Buffers;
import dev.tenon.tensorflow.internal.OpDefs;
import dev.tenon.tensorflow.internal.Protos;
import dev.tenon.tensorflow.internal.Statuses;
import dev.tenon.tensorflow.internal.TensorFlowRuntime;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.NodeDef;
import org.tensorflow.proto.OpDef;

/** Registers ops with TensorFlow, and makes a kernel for each node that uses one. */
public final class KernelRegistry {
    /** A string constant is one object in the whole JVM, so this lock also holds between class loaders. */
    private static final Object LOCK = "dev.tenon.tensorflow.kernel.lock";

    private static final Map<String, NodeKernel.Factory> KERNELS = new ConcurrentHashMap<>();

    private KernelRegistry() {}

    /**
     * Registers a stateful op of Tenon's own that has no outputs, and returns its name. Ops are registered for the whole
     * process, so the name differs in each class loader.
     */
    public static String registerInternal(String prefix, OpDef.Builder definition, NodeKernel.Factory factory) {
        String name = prefix + System.identityHashCode(KernelRegistry.class);
        synchronized (LOCK) {
            if (!KERNELS.containsKey(name)) {
                register(definition.setName(name).setIsStateful(true).build(), factory);
            }
        }
        return name;
    }

    /** Throws {@link IllegalArgumentException} if the definition is invalid or its name is taken. */
    public static void register(OpDef definition, NodeKernel.Factory factory) {
        OpSpecs op = OpSpecs.of(definition);
        TensorFlowRuntime.ensureLoaded();
        synchronized (LOCK) {
            if (OpDefs.find(op.name()) != null) {
                throw new IllegalArgumentException("an op of that name is already registered in this process");
            }
            if (KERNELS.isEmpty()) {
                KernelGlue.setHost(KernelRegistry::create);
            }
            KERNELS.put(op.name(), factory);
            Statuses.run(status -> TF_RegisterOpDefinition(builder(op), status));
            Statuses.run(status -> TF_RegisterKernelBuilder(op.name(), KernelGlue.newKernelBuilder(op.name()), status));
        }
    }

    private static TF_OpDefinitionBuilder builder(OpSpecs op) {
        TF_OpDefinitionBuilder builder = TF_NewOpDefinitionBuilder(op.name());
        op.attributes().forEach(spec -> TF_OpDefinitionBuilderAddAttr(builder, spec));
        op.inputs().forEach(spec -> TF_OpDefinitionBuilderAddInput(builder, spec));
        op.outputs().forEach(spec -> TF_OpDefinitionBuilderAddOutput(builder, spec));
        // This makes the op stateful whatever its argument is.
        if (op.isStateful()) {
            TF_OpDefinitionBuilderSetIsStateful(builder, true);
        }
        KernelGlue.leaveShapesUnknown(builder);
        return builder;
    }

    private static @Nullable LongConsumer create(long address) {
        TF_OpKernelConstruction construction = new TF_OpKernelConstruction(Addresses.pointer(address));
        try (TF_StringView name = TF_OpKernelConstruction_GetName(construction)) {
            byte[] bytes = Buffers.take(Statuses.call(s -> TF_OpKernelConstruction_GetNodeDef(construction, s)));
            NodeDef node = Protos.parse(NodeDef.parser(), bytes, "NodeDef");
            return new KernelNode(
                    requireNonNull(KERNELS.get(node.getOp())),
                    requireNonNull(OpDefs.find(node.getOp())),
                    Buffers.readText(name),
                    node.getAttrMap());
        } catch (RuntimeException e) {
            KernelNode.report("A Java kernel can't be built", e, s -> TF_OpKernelConstruction_Failure(construction, s));
            return null;
        }
    }
}
