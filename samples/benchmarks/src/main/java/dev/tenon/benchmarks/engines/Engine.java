package dev.tenon.benchmarks.engines;

import java.util.concurrent.Callable;

/** A model that one library has loaded. It lives until its process ends. */
@FunctionalInterface
public interface Engine {
    /** For one thread: copies the workload's arrays in, runs, and gives a {@code float[]} or a {@code String[]}. */
    Callable<Object> caller();
}
