package dev.tenon.tensorflow.internal;

import static dev.tenon.raw.tensorflow.SessionApi.TF_DeleteSessionOptions;
import static dev.tenon.raw.tensorflow.SessionApi.TF_NewSessionOptions;
import static dev.tenon.raw.tensorflow.SessionApi.TF_SetConfig;

import dev.tenon.raw.tensorflow.TF_SessionOptions;
import dev.tenon.raw.tensorflow.internal.SessionGlue;
import dev.tenon.support.Host;
import org.tensorflow.proto.ConfigProto;

/** Prepares TensorFlow for sessions and contexts, which share one intra-op pool with a thread for each core. Thread-safe. */
public final class ProcessSetup {
    private static boolean done;

    private ProcessSetup() {}

    /** Call it before creating a session or a context; otherwise the first one's options would size the pool. */
    public static synchronized void ensureDone() {
        if (done) {
            return;
        }
        byte[] config = ConfigProto.newBuilder()
                .setIntraOpParallelismThreads(Host.CORES)
                .build()
                .toByteArray();
        TF_SessionOptions options = TF_NewSessionOptions();
        try {
            Statuses.run(status -> TF_SetConfig(options, config, config.length, status));
            SessionGlue.shareThreadPool(options);
            SessionGlue.unregisterTpuBridge();
            done = true;
        } finally {
            TF_DeleteSessionOptions(options);
        }
    }
}
