package dev.tenon.benchmarks.engines;

import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.PointerScope;
import org.bytedeco.pytorch.IValue;
import org.bytedeco.pytorch.IValueVector;
import org.bytedeco.pytorch.JitModule;
import org.bytedeco.pytorch.NoGradGuard;
import org.bytedeco.pytorch.Tensor;
import org.bytedeco.pytorch.global.torch;

/** The bytedeco preset, on the same libtorch as Tenon, used plainly. */
final class PresetEngine {
    private PresetEngine() {}

    static void start() {
        Loader.load(torch.class);
    }

    static Engine load(Workload workload) {
        JitModule module = torch.load(workload.file(".pt").toString());
        module.eval();
        return () -> () -> run(module, workload);
    }

    private static float[] run(JitModule module, Workload workload) {
        try (PointerScope unusedScope = new PointerScope();
                NoGradGuard unusedGuard = new NoGradGuard()) {
            IValueVector arguments = new IValueVector();
            for (Workload.Input input : workload.inputs()) {
                arguments.push_back(new IValue(
                        input.data() instanceof float[] floats
                                ? Tensor.create(floats, input.shape())
                                : Tensor.create((long[]) input.data(), input.shape())));
            }
            Tensor output = module.forward(arguments).toTensor().contiguous();
            float[] values = new float[(int) output.numel()];
            output.data_ptr_float().get(values);
            return values;
        }
    }
}
