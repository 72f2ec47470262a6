package dev.tenon.tensorflow.internal.kernel;

import static dev.tenon.raw.tensorflow.CoreApi.TF_DeleteStatus;
import static dev.tenon.raw.tensorflow.CoreApi.TF_NewStatus;
import static dev.tenon.raw.tensorflow.CoreApi.TF_SetStatus;
import static dev.tenon.raw.tensorflow.KernelApi.TF_GetDeviceName;
import static dev.tenon.raw.tensorflow.KernelApi.TF_OpKernelContext_Failure;

import dev.tenon.Tensor;
import dev.tenon.raw.tensorflow.TF_Code;
import dev.tenon.raw.tensorflow.TF_OpKernelContext;
import dev.tenon.raw.tensorflow.TF_Status;
import dev.tenon.raw.tensorflow.TF_StringView;
import dev.tenon.raw.tensorflow.internal.KernelGlue;
import dev.tenon.tensorflow.internal.Addresses;
import dev.tenon.tensorflow.internal.Buffers;
import dev.tenon.tensorflow.internal.DataTypes;
import dev.tenon.tensorflow.internal.KernelFailures;
import dev.tenon.tensorflow.internal.Marshalling;
import dev.tenon.tensorflow.internal.OpArguments;
import dev.tenon.tensorflow.internal.Statuses;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.OpDef;

/** A kernel at one node. TensorFlow calls it with the address of a {@code TF_OpKernelContext}, from any thread. */
final class KernelNode implements LongConsumer {
    private final NodeKernel kernel;
    private final String opName;

    private final int inputCount;
    private final int[] outputTypes;
    /** TensorFlow tells it only to a kernel that runs, and it never changes. */
    private volatile @Nullable String deviceName;

    KernelNode(NodeKernel.Factory factory, OpDef op, String nodeName, Map<String, AttrValue> given) {
        Map<String, AttrValue> declared = new HashMap<>();
        for (OpDef.AttrDef attribute : op.getAttrList()) {
            declared.put(attribute.getName(), given.getOrDefault(attribute.getName(), attribute.getDefaultValue()));
        }
        this.kernel = factory.create(nodeName, declared);
        this.opName = op.getName();

        this.inputCount = OpArguments.types(op.getInputArgList(), declared::get).length;
        this.outputTypes = OpArguments.types(op.getOutputArgList(), declared::get);
    }

    @Override
    public void accept(long context) {
        try {
            Tensor[] outputs = checked(kernel.compute(readInputs(context)));
            if (outputs.length > 0) {
                Statuses.check(
                        KernelGlue.setOutputs(context, Marshalling.layout(outputs), Marshalling.arrays(outputs)));
            }
        } catch (Throwable e) {
            // Nothing may unwind into TensorFlow, not even an Error.
            report("Kernel " + opName + " failed", e, status -> TF_OpKernelContext_Failure(pointer(context), status));
        }
    }

    /** Gives TensorFlow a status that carries an exception. */
    static void report(String what, Throwable failure, Consumer<TF_Status> fail) {
        String message = failure instanceof KernelFailures.Refusal
                ? String.valueOf(failure.getMessage())
                : KernelFailures.deposit(failure) + what + ": " + failure;
        TF_Status status = TF_NewStatus();
        try {
            TF_SetStatus(
                    status,
                    failure instanceof KernelFailures.Refusal refusal ? refusal.code() : TF_Code.TF_UNKNOWN,
                    message.replace('\0', ' '));
            fail.accept(status);
        } finally {
            TF_DeleteStatus(status);
        }
    }

    private NodeKernel.Inputs readInputs(long context) {
        int shapeCount = kernel.shapeInputCount();
        Object[] results = Marshalling.results(inputCount);
        if (inputCount > 0) {
            Statuses.check(KernelGlue.readInputs(context, shapeCount, results));
        }
        List<long[]> shapes = new ArrayList<>(shapeCount);
        List<Tensor> values = new ArrayList<>(inputCount - shapeCount);
        for (int i = 0; i < inputCount; i++) {
            if (i < shapeCount) {
                shapes.add(Marshalling.readShape(results, i));
            } else {
                values.add(Marshalling.tensor(results, i));
            }
        }
        return new NodeKernel.Inputs(deviceName(context), shapes, values);
    }

    /** TensorFlow trusts a kernel's outputs, and the next op aborts on one of the wrong type. */
    private Tensor[] checked(@Nullable List<Tensor> returned) {
        Tensor[] outputs = returned == null ? null : returned.toArray(new Tensor[0]);
        if (outputs == null || outputs.length != outputTypes.length) {
            throw new IllegalStateException("the op has " + outputTypes.length + " outputs, but the kernel returned "
                    + (outputs == null ? "null" : String.valueOf(outputs.length)));
        }
        for (int i = 0; i < outputs.length; i++) {
            if (outputs[i] == null || DataTypes.code(outputs[i].dtype()) != outputTypes[i]) {
                throw new IllegalStateException("output " + i + " must be " + DataTypes.name(outputTypes[i])
                        + ", but the kernel returned " + (outputs[i] == null ? null : outputs[i].dtype()));
            }
        }
        return outputs;
    }

    private String deviceName(long context) {
        String name = deviceName;
        if (name == null) {
            try (TF_StringView view = TF_GetDeviceName(pointer(context))) {
                name = Buffers.readText(view);
            }
            deviceName = name;
        }
        return name;
    }

    private static TF_OpKernelContext pointer(long context) {
        return new TF_OpKernelContext(Addresses.pointer(context));
    }
}
