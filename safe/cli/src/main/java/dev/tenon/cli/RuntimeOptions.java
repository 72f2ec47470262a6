package dev.tenon.cli;

import dev.tenon.LoadOptions;
import picocli.CommandLine.Option;

/** The load options that apply to every kind of model. */
final class RuntimeOptions {
    @Option(names = "--threads", paramLabel = "N", description = "The most threads for one call (default: all cores).")
    int threads;

    @Option(names = "--no-rewrites", description = "Run the graph exactly as it was saved.")
    boolean noRewrites;

    @Option(names = "--bfloat16", description = "Run large products in bfloat16: faster, but less exact.")
    boolean bfloat16;

    @Option(names = "--int8", description = "Run large linear layers in 8-bit integers: faster, but less exact.")
    boolean int8;

    @Option(names = "--isolate", description = "Run the model in a worker process, which contains native faults.")
    boolean processIsolation;

    @Option(names = "--memory-limit", paramLabel = "MB", description = "The worker's most memory; implies --isolate.")
    int memoryLimitMegabytes;

    LoadOptions toLoadOptions() {
        return LoadOptions.defaults()
                .withThreads(threads)
                .withRewrites(!noRewrites)
                .withBfloat16(bfloat16)
                .withInt8(int8)
                .withProcessIsolation(processIsolation || memoryLimitMegabytes != 0)
                .withMemoryLimit((long) memoryLimitMegabytes << 20);
    }
}
