package dev.tenon.benchmarks;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import dev.tenon.Tensor;
import dev.tenon.benchmarks.engines.DjlEngine;
import dev.tenon.io.Npz;
import dev.tenon.io.SafeTensors;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** A file of 16 MB of random floats, to and from a Java array. */
@State(Scope.Benchmark)
public class TensorFileBenchmark {
    @Param({"tenon", "djl"})
    public String library;

    @Param({"npz", "safetensors"})
    public String format;

    private final float[] values = new float[4 << 20];
    private Path file;

    @Setup
    public void create() throws IOException {
        Random random = new Random(0);
        for (int i = 0; i < values.length; i++) {
            values[i] = random.nextFloat();
        }
        file = Files.createTempFile("tenon-benchmark", "." + format);
        writeWithTenon();
        if (library.equals("djl")) {
            DjlEngine.start(false);
        }
    }

    @TearDown
    public void delete() throws IOException {
        Files.delete(file);
    }

    @Benchmark
    public float[] read() throws IOException {
        if (library.equals("tenon")) {
            Map<String, Tensor> tensors = format.equals("npz") ? Npz.read(file) : SafeTensors.read(file);
            return tensors.values().iterator().next().toFloatArray();
        }
        try (NDManager manager = NDManager.newBaseManager("PyTorch");
                InputStream stream = new BufferedInputStream(Files.newInputStream(file))) {
            return NDList.decode(manager, stream).singletonOrThrow().toFloatArray();
        }
    }

    @Benchmark
    public void write() throws IOException {
        if (library.equals("tenon")) {
            writeWithTenon();
            return;
        }
        try (NDManager manager = NDManager.newBaseManager("PyTorch");
                OutputStream stream = new BufferedOutputStream(Files.newOutputStream(file))) {
            NDArray array = manager.create(values);
            array.setName("x");
            new NDList(array).encode(stream, format.equals("npz") ? NDList.Encoding.NPZ : NDList.Encoding.SAFETENSORS);
        }
    }

    private void writeWithTenon() {
        Map<String, Tensor> tensors = Map.of("x", Tensor.wrap(values));
        if (format.equals("npz")) {
            Npz.write(file, tensors);
        } else {
            SafeTensors.write(file, tensors);
        }
    }
}
