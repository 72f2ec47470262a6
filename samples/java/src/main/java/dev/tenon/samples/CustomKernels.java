package dev.tenon.samples;

import static dev.tenon.raw.tensorflow.CoreApi.TF_DeleteStatus;
import static dev.tenon.raw.tensorflow.CoreApi.TF_NewStatus;
import static dev.tenon.raw.tensorflow.KernelApi.TF_GetOpKernelName;
import static dev.tenon.raw.tensorflow.KernelApi.TF_NewKernelBuilder;
import static dev.tenon.raw.tensorflow.KernelApi.TF_RegisterKernelBuilder;
import static dev.tenon.raw.tensorflow.RegistryApi.TF_NewOpDefinitionBuilder;
import static dev.tenon.raw.tensorflow.RegistryApi.TF_RegisterOpDefinition;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.raw.tensorflow.Callbacks;
import dev.tenon.raw.tensorflow.TF_OpKernelContext;
import dev.tenon.raw.tensorflow.TF_Status;
import dev.tenon.raw.tensorflow.TF_StringView;
import dev.tenon.tensorflow.AttrKind;
import dev.tenon.tensorflow.interop.RawValues;
import dev.tenon.tensorflow.kernel.CustomOp;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.bytedeco.javacpp.Pointer;
import org.jetbrains.annotations.Nullable;

/** Kernels on the JVM, and a node's name with the raw and the safe API. */
final class CustomKernels {
    private CustomKernels() {}

    static void registerNormalize() {
        CustomOp.named("NormalizeText")
                .input("text", DType.STRING)
                .output("normalized", DType.STRING)
                .attribute("form", AttrKind.STRING, "NFKC")
                .pure()
                .register(call -> {
                    Normalizer.Form form =
                            Normalizer.Form.valueOf(call.attribute("form").asText());
                    String[] text = call.input(0).toStringArray();
                    Arrays.setAll(text, i -> Normalizer.normalize(text[i], form));
                    return List.of(Tensor.of(text, call.input(0).shape()));
                });
    }

    static void registerRaw(Consumer<String> names) {
        Callbacks.KernelCompute compute = new Callbacks.KernelCompute() {
            @Override
            public void call(@Nullable Pointer state, TF_OpKernelContext context) {
                try (TF_StringView name = TF_GetOpKernelName(context)) {
                    names.accept(RawValues.toString(name));
                }
            }
        }.retainReference();
        TF_Status status = TF_NewStatus();
        TF_RegisterOpDefinition(TF_NewOpDefinitionBuilder("RawHello"), status);
        TF_RegisterKernelBuilder("RawHello", TF_NewKernelBuilder("RawHello", "CPU", null, compute, null), status);
        TF_DeleteStatus(status);
    }

    static void registerSafe(Consumer<String> names) {
        CustomOp.named("SafeHello").register(call -> {
            names.accept(call.nodeName());
            return List.of();
        });
    }
}
