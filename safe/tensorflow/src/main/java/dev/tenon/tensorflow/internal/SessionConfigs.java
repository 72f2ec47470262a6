package dev.tenon.tensorflow.internal;

import org.tensorflow.proto.ConfigProto;
import org.tensorflow.proto.OptimizerOptions;
import org.tensorflow.proto.RewriterConfig;

/** The settings of sessions. All of them run a call on its caller's thread, and use other threads only within an op. */
public final class SessionConfigs {
    private SessionConfigs() {}

    /** For a graph as it was saved. */
    public static ConfigProto saved(int threads) {
        return onCallersThread(threads).build();
    }

    /** For a graph that is run once, where optimising it would take longer than it saves. */
    public static ConfigProto runOnce() {
        ConfigProto.Builder config = onCallersThread(1);
        config.getGraphOptionsBuilder().getRewriteOptionsBuilder().setDisableMetaOptimizer(true);
        config.getGraphOptionsBuilder().getOptimizerOptionsBuilder().setOptLevel(OptimizerOptions.Level.L0);
        return config.build();
    }

    /** For a flat graph, whose ops run in a fixed order with no scheduling between them. */
    public static ConfigProto flat(int threads) {
        ConfigProto.Builder config = withCheckedFeeds(threads);
        config.getExperimentalBuilder().setExecutorType("SINGLE_THREADED_EXECUTOR");
        return config.build();
    }

    /** Like {@link #flat}, without TensorFlow's optimiser, whose time grows faster than the graph. */
    public static ConfigProto flatUnoptimized(int threads) {
        ConfigProto.Builder config = flat(threads).toBuilder();
        config.mergeGraphOptions(runOnce().getGraphOptions());
        return config.build();
    }

    /** Tenon checks every feed, so TensorFlow's own fusions may rely on the placeholders' shapes. */
    private static ConfigProto.Builder withCheckedFeeds(int threads) {
        ConfigProto.Builder config = onCallersThread(threads);
        config.getGraphOptionsBuilder().getRewriteOptionsBuilder().setRemapping(RewriterConfig.Toggle.AGGRESSIVE);
        return config;
    }

    private static ConfigProto.Builder onCallersThread(int threads) {
        ConfigProto.Builder config = ConfigProto.newBuilder()
                .setInterOpParallelismThreads(-1)
                .setIntraOpParallelismThreads(threads)
                .setAllowSoftPlacement(true);
        config.getExperimentalBuilder().setOptimizeForStaticGraph(true).setDisableOutputPartitionGraphs(true);
        return config;
    }
}
