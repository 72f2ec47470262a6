package dev.tenon.raw.tensorflow;

import static dev.tenon.raw.tensorflow.CoreApi.TF_DeleteStatus;
import static dev.tenon.raw.tensorflow.CoreApi.TF_DeleteTensor;
import static dev.tenon.raw.tensorflow.CoreApi.TF_NewStatus;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_DeleteContext;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_DeleteOp;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_DeleteTensorHandle;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_Execute;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_NewContext;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_NewOp;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_NewTensorHandle;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_OpAddInput;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_TensorHandleResolve;
import static dev.tenon.raw.tensorflow.KernelApi.TF_GetInput;
import static dev.tenon.raw.tensorflow.KernelApi.TF_GetOpKernelName;
import static dev.tenon.raw.tensorflow.KernelApi.TF_NewKernelBuilder;
import static dev.tenon.raw.tensorflow.KernelApi.TF_RegisterKernelBuilder;
import static dev.tenon.raw.tensorflow.KernelApi.TF_SetOutput;
import static dev.tenon.raw.tensorflow.RegistryApi.TF_NewOpDefinitionBuilder;
import static dev.tenon.raw.tensorflow.RegistryApi.TF_OpDefinitionBuilderAddInput;
import static dev.tenon.raw.tensorflow.RegistryApi.TF_OpDefinitionBuilderAddOutput;
import static dev.tenon.raw.tensorflow.RegistryApi.TF_RegisterOpDefinition;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.junit.jupiter.api.Test;

class EagerApiTest extends RawTest {
    private static final List<String> NAMES = new CopyOnWriteArrayList<>();

    /** TensorFlow keeps the pointer for the life of the process. */
    private static final Callbacks.KernelCompute FORWARD = new Callbacks.KernelCompute() {
        @Override
        public void call(Pointer state, TF_OpKernelContext context) {
            TF_Status status = TF_NewStatus();
            try (TF_StringView name = TF_GetOpKernelName(context);
                    PointerPointer<TF_Tensor> input = new PointerPointer<>(1)) {
                NAMES.add(name.data().limit(name.len()).getString(UTF_8));
                TF_GetInput(context, 0, input, status);
                TF_SetOutput(context, 0, input.get(TF_Tensor.class), status);
                TF_DeleteTensor(input.get(TF_Tensor.class));
            }
            TF_DeleteStatus(status);
        }
    }.retainReference();

    @Test
    void runsAnOp() {
        assertThat(execute("Sqrt", 4, 9)).containsExactly(2, 3);
    }

    @Test
    void registersAndRunsAKernel() {
        TF_OpDefinitionBuilder op = TF_NewOpDefinitionBuilder("RawForward");
        TF_OpDefinitionBuilderAddInput(op, "x: float");
        TF_OpDefinitionBuilderAddOutput(op, "y: float");
        TF_RegisterOpDefinition(op, status);
        TF_RegisterKernelBuilder("RawForward", TF_NewKernelBuilder("RawForward", "CPU", null, FORWARD, null), status);
        assertOk();

        assertThat(execute("RawForward", 1, 2)).containsExactly(1, 2);
        assertThat(NAMES).containsExactly("RawForward");
    }

    private float[] execute(String name, float... values) {
        TFE_Context context = TFE_NewContext(AbstractTFE_ContextOptions.newContextOptions(), status);
        TF_Tensor tensor = tensor(values, values.length);
        TFE_TensorHandle input = TFE_NewTensorHandle(tensor, status);
        TFE_Op op = TFE_NewOp(context, name, status);
        TFE_OpAddInput(op, input, status);
        PointerPointer<TFE_TensorHandle> outputs = new PointerPointer<>(1);
        TFE_Execute(op, outputs, new int[] {1}, status);
        assertOk();
        float[] result = take(TFE_TensorHandleResolve(outputs.get(TFE_TensorHandle.class), status));
        TFE_DeleteTensorHandle(outputs.get(TFE_TensorHandle.class));
        TFE_DeleteOp(op);
        TFE_DeleteTensorHandle(input);
        TF_DeleteTensor(tensor);
        TFE_DeleteContext(context);
        return result;
    }
}
