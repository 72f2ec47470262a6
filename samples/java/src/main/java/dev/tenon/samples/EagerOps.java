package dev.tenon.samples;

import static dev.tenon.raw.tensorflow.CoreApi.TF_DeleteStatus;
import static dev.tenon.raw.tensorflow.CoreApi.TF_NewStatus;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_ContextListDevices;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_ContextOptionsSetAsync;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_DeleteContext;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_NewContext;
import static dev.tenon.raw.tensorflow.SessionApi.TF_DeleteDeviceList;
import static dev.tenon.raw.tensorflow.SessionApi.TF_DeviceListCount;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.raw.tensorflow.TFE_Context;
import dev.tenon.raw.tensorflow.TFE_ContextOptions;
import dev.tenon.raw.tensorflow.TF_DeviceList;
import dev.tenon.raw.tensorflow.TF_Status;
import dev.tenon.tensorflow.ContextOptions;
import dev.tenon.tensorflow.EagerContext;
import dev.tenon.tensorflow.EagerScope;
import dev.tenon.tensorflow.EagerTensor;
import dev.tenon.tensorflow.Variable;
import java.util.List;

/** Eager ops, and the options of their context with the raw and the safe API. */
final class EagerOps {
    private EagerOps() {}

    static int rawDeviceCount() {
        TF_Status status = TF_NewStatus();
        try (TFE_ContextOptions options = TFE_ContextOptions.newContextOptions()) {
            TFE_ContextOptionsSetAsync(options, true);
            TFE_Context context = Raw.checked(TFE_NewContext(options, status), status);
            TF_DeviceList devices = Raw.checked(TFE_ContextListDevices(context, status), status);
            int count = TF_DeviceListCount(devices);
            TF_DeleteDeviceList(devices);
            TFE_DeleteContext(context);
            return count;
        } finally {
            TF_DeleteStatus(status);
        }
    }

    static int safeDeviceCount() {
        try (ContextOptions options = ContextOptions.create().async(true);
                EagerContext context = EagerContext.open(options)) {
            return context.devices().size();
        }
    }

    static Tensor readme() {
        try (ContextOptions options = ContextOptions.create().async(true);
                EagerContext context = EagerContext.open(options)) {
            return context.run("Softmax", Tensor.of(new float[] {1f, 2f, 3f}));
        }
    }

    /** The indices of the two rows that are most like each query. */
    static Tensor nearest(Tensor queries, Tensor rows) {
        try (EagerContext context = EagerContext.open();
                EagerScope scope = context.scope()) {
            EagerTensor scores = scope.op("MatMul")
                    .input(queries)
                    .input(rows)
                    .attribute("transpose_b", true)
                    .run();
            EagerTensor probabilities = scope.run("Softmax", scores);
            List<EagerTensor> top = scope.op("TopKV2")
                    .input(probabilities)
                    .input(Tensor.scalar(2))
                    .runAll();
            return top.get(1).toTensor();
        }
    }

    static Tensor sumOfSquares(EagerContext context, List<Tensor> batches) {
        try (EagerScope outer = context.scope()) {
            Variable total = outer.variable(Tensor.zeros(DType.FLOAT32, 2));
            for (Tensor batch : batches) {
                try (EagerScope iteration = context.scope()) {
                    total.assignAdd(iteration.run("Square", iteration.constant(batch)));
                }
            }
            return total.value();
        }
    }
}
