package dev.tenon.benchmarks.engines;

import java.util.List;
import org.tensorflow.Output;
import org.tensorflow.Result;
import org.tensorflow.SavedModelBundle;
import org.tensorflow.Session;
import org.tensorflow.Tensor;
import org.tensorflow.TensorFlow;
import org.tensorflow.ndarray.NdArrays;
import org.tensorflow.ndarray.Shape;
import org.tensorflow.ndarray.buffer.DataBuffers;
import org.tensorflow.proto.ConfigProto;
import org.tensorflow.proto.SignatureDef;
import org.tensorflow.proto.TensorInfo;
import org.tensorflow.types.TFloat32;
import org.tensorflow.types.TInt64;
import org.tensorflow.types.TString;

/** TensorFlow-Java, through its session, with feeds and fetches looked up once. */
final class TensorFlowJavaEngine {
    private TensorFlowJavaEngine() {}

    static void start() {
        TensorFlow.version();
    }

    static Engine load(Workload workload, boolean onCallersThread) {
        SavedModelBundle.Loader loader =
                SavedModelBundle.loader(workload.file("").toString());
        if (onCallersThread) {
            loader.withConfigProto(
                    ConfigProto.newBuilder().setInterOpParallelismThreads(-1).build());
        }
        SavedModelBundle bundle = loader.load();
        SignatureDef signature = bundle.metaGraphDef().getSignatureDefOrThrow("serving_default");
        List<? extends Output<?>> feeds = workload.inputs().stream()
                .map(input -> output(bundle, signature.getInputsOrThrow(input.name())))
                .toList();
        Output<?> fetch = output(bundle, signature.getOutputsOrThrow("output_0"));
        return () -> () -> run(bundle.session(), workload.inputs(), feeds, fetch);
    }

    private static Output<?> output(SavedModelBundle bundle, TensorInfo info) {
        return bundle.graph().outputOrThrow(info.getName());
    }

    private static Object run(
            Session session, List<Workload.Input> inputs, List<? extends Output<?>> feeds, Output<?> fetch) {
        Tensor[] tensors = new Tensor[inputs.size()];
        Session.Runner runner = session.runner().fetch(fetch);
        for (int i = 0; i < tensors.length; i++) {
            tensors[i] = tensor(inputs.get(i));
            runner.feed(feeds.get(i), tensors[i]);
        }
        try (Result result = runner.run()) {
            return array(result.get(0));
        } finally {
            for (Tensor tensor : tensors) {
                tensor.close();
            }
        }
    }

    private static Tensor tensor(Workload.Input input) {
        Shape shape = Shape.of(input.shape());
        if (input.data() instanceof float[] floats) {
            return TFloat32.tensorOf(shape, DataBuffers.of(floats, true, false));
        }
        return input.data() instanceof long[] longs
                ? TInt64.tensorOf(shape, DataBuffers.of(longs, true, false))
                : TString.tensorOf(NdArrays.vectorOfObjects((String[]) input.data()));
    }

    private static Object array(Tensor tensor) {
        if (tensor instanceof TString strings) {
            String[] texts = new String[(int) strings.size()];
            strings.copyTo(DataBuffers.of(texts, false, false));
            return texts;
        }
        float[] values = new float[(int) tensor.size()];
        ((TFloat32) tensor).copyTo(DataBuffers.of(values, false, false));
        return values;
    }
}
