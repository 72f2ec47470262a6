package dev.tenon.benchmarks.engines;

import ai.djl.MalformedModelException;
import ai.djl.Model;
import ai.djl.inference.Predictor;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import ai.djl.pytorch.engine.PtSymbolBlock;
import ai.djl.pytorch.jni.IValue;
import ai.djl.translate.NoBatchifyTranslator;
import ai.djl.translate.TranslatorContext;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/** DJL as its guide to inference performance has it: a predictor for each thread, and one inter-op thread. */
public final class DjlEngine {
    private DjlEngine() {}

    /** Loads DJL's libtorch. One intra-op thread is what its guide advises for many callers. */
    public static void start(boolean oneThread) {
        if (!"true".equals(System.getenv("DJL_OFFLINE")) || !"true".equals(System.getenv("OPT_OUT_TRACKING"))) {
            throw new IllegalStateException("Set DJL_OFFLINE=true and OPT_OUT_TRACKING=true, or DJL goes online");
        }
        System.setProperty("ai.djl.pytorch.num_interop_threads", "1");
        if (oneThread) {
            System.setProperty("ai.djl.pytorch.num_threads", "1");
        }
        ai.djl.engine.Engine.getEngine("PyTorch");
    }

    static Engine load(Workload workload) throws IOException, MalformedModelException {
        Model model = Model.newInstance(String.valueOf(workload.model().getFileName()), "PyTorch");
        model.load(workload.file(".pt"));
        if (workload.inputs().get(0).data() instanceof String[] texts) {
            return () -> () -> echo((PtSymbolBlock) model.getBlock(), texts);
        }
        return () -> {
            Predictor<List<Workload.Input>, float[]> predictor = model.newPredictor(new ArrayTranslator());
            return () -> predictor.predict(workload.inputs());
        };
    }

    private static String[] echo(PtSymbolBlock block, String[] texts) {
        IValue[] items = Arrays.stream(texts).map(IValue::from).toArray(IValue[]::new);
        try (IValue list = IValue.listFrom(items);
                IValue result = block.forward(list)) {
            Arrays.stream(items).forEach(IValue::close);
            return Arrays.stream(result.toIValueArray()).map(DjlEngine::take).toArray(String[]::new);
        }
    }

    private static String take(IValue value) {
        try (value) {
            return value.toStringValue();
        }
    }

    private static final class ArrayTranslator implements NoBatchifyTranslator<List<Workload.Input>, float[]> {
        @Override
        public NDList processInput(TranslatorContext context, List<Workload.Input> inputs) {
            NDManager manager = context.getNDManager();
            NDList arrays = new NDList(inputs.size());
            for (Workload.Input input : inputs) {
                Shape shape = new Shape(input.shape());
                arrays.add(
                        input.data() instanceof float[] floats
                                ? manager.create(floats, shape)
                                : manager.create((long[]) input.data(), shape));
            }
            return arrays;
        }

        @Override
        public float[] processOutput(TranslatorContext context, NDList outputs) {
            return outputs.singletonOrThrow().toFloatArray();
        }
    }
}
