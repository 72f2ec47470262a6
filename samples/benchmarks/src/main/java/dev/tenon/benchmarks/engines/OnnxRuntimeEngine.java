package dev.tenon.benchmarks.engines;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.util.HashMap;
import java.util.Map;

/** ONNX Runtime with its defaults, on the PyTorch models after conversion. */
final class OnnxRuntimeEngine {
    private OnnxRuntimeEngine() {}

    static OrtEnvironment start() {
        if (!"1".equals(System.getenv("ORT_DISABLE_TELEMETRY"))) {
            throw new IllegalStateException("Set ORT_DISABLE_TELEMETRY=1, or ONNX Runtime sends telemetry");
        }
        return OrtEnvironment.getEnvironment();
    }

    static Engine load(Workload workload, boolean int8) throws OrtException {
        OrtEnvironment environment = start();
        OrtSession session = environment.createSession(
                workload.file(int8 ? ".int8.onnx" : ".onnx").toString());
        return () -> () -> run(environment, session, workload);
    }

    private static float[] run(OrtEnvironment environment, OrtSession session, Workload workload) throws OrtException {
        Map<String, OnnxTensor> tensors = new HashMap<>(2 * workload.inputs().size());
        for (Workload.Input input : workload.inputs()) {
            tensors.put(
                    input.name(),
                    input.data() instanceof float[] floats
                            ? OnnxTensor.createTensor(environment, FloatBuffer.wrap(floats), input.shape())
                            : OnnxTensor.createTensor(
                                    environment, LongBuffer.wrap((long[]) input.data()), input.shape()));
        }
        try (OrtSession.Result result = session.run(tensors)) {
            return ((OnnxTensor) result.get(0)).getFloatBuffer().array();
        } finally {
            tensors.values().forEach(OnnxTensor::close);
        }
    }
}
