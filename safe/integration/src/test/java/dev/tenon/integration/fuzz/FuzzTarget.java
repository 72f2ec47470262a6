package dev.tenon.integration.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.DType;
import dev.tenon.ModelFile;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.integration.Zips;
import dev.tenon.io.Npy;
import dev.tenon.io.Npz;
import dev.tenon.io.SafeTensors;
import dev.tenon.io.TensorJson;
import dev.tenon.testing.Corpus;
import dev.tenon.torch.internal.archive.ArchivedProgram;
import dev.tenon.torch.internal.archive.CallingConvention;
import dev.tenon.torch.internal.archive.ExportArchive;
import dev.tenon.torch.internal.archive.ProgramFile;
import dev.tenon.torch.internal.run.InputView;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** The parsers that Tenon has written itself. Each may refuse its input with its documented exception, and no other. */
enum FuzzTarget {
    NPY("tensor_files", ".*\\.npy") {
        @Override
        void parse(Path file) throws IOException {
            Tensor streamed = Npy.read(new ByteArrayInputStream(Files.readAllBytes(file)));
            ByteArrayOutputStream written = new ByteArrayOutputStream();
            Npy.write(written, streamed);
            requireEqual(streamed, Npy.read(new ByteArrayInputStream(written.toByteArray())));
            requireEqual(streamed, Npy.read(file));
        }
    },
    NPZ("tensor_files", ".*\\.npz") {
        @Override
        void parse(Path file) {
            Npz.read(file).values().forEach(Tensor::toString);
        }
    },
    SAFETENSORS("tensor_files", ".*\\.safetensors") {
        @Override
        void parse(Path file) {
            requireEqual(
                    SafeTensors.names(file), List.copyOf(SafeTensors.read(file).keySet()));
        }
    },
    DETECTION("", ".*/(refused|digits_mlp|counter|export_mlp|frozen_graph)/.*(?<!\\.npy)") {
        @Override
        void parse(Path file) {
            try (ModelFile model = ModelFile.open(file)) {
                requireEqual(true, Files.exists(model.path()));
            }
        }
    },
    PT2("", ".*/(exported/[^/]*(?<!_decomposed)|export_mlp|export_buffers)/model\\.pt2") {
        @Override
        void parse(Path file) {
            try (ExportArchive archive = ExportArchive.open(file)) {
                for (ArchivedProgram program : archive.getPrograms()) {
                    program.file().inputRoles().stream()
                            .filter(ProgramFile.Role::isWeight)
                            .forEach(role ->
                                    archive.stream(program.getWeight(role).entry(), (_, _) -> {}));
                    checkSmallInputs(program.convention());
                }
            }
        }
    },
    JSON("", "") {
        @Override
        void parse(Path file) throws IOException {
            List<TensorSpec> specs = new ArrayList<>(List.of(
                    new TensorSpec("items", null, null, TensorSpec.Kind.NESTED, true),
                    new TensorSpec("pair.0", DType.INT32, List.of(-1L, 2L))));
            Stream.of(DType.values()).forEach(dtype -> specs.add(new TensorSpec(dtype.toString(), dtype, null)));
            Map<String, Tensor> tensors;
            try {
                tensors = TensorJson.read(new String(Files.readAllBytes(file), UTF_8), specs)
                        .tensors();
            } catch (IllegalArgumentException refused) {
                return;
            }
            requireEqual(true, TensorJson.write(tensors).startsWith("{"));
        }

        @Override
        List<byte[]> seeds() {
            return Stream.of(
                            TensorJson.write(SafeTensors.read(Corpus.path("tensor_files/dtypes.safetensors"))),
                            "{\"string\": [\"a\", {\"b64\": \"/w==\"}], \"pair\": [[]], \"float32\": [NaN, 1e3]}",
                            "{\"items\": [null, {\"dtype\": \"uint8\", \"shape\": [1, 1], \"values\": [2]}]}")
                    .map(json -> json.getBytes(UTF_8))
                    .toList();
        }
    };

    private final String seedDirectory;
    private final String seedPaths;

    FuzzTarget(String seedDirectory, String seedPaths) {
        this.seedDirectory = seedDirectory;
        this.seedPaths = seedPaths;
    }

    abstract void parse(Path file) throws IOException;

    /** Parses one input, by way of {@code file}. */
    void accept(byte[] input, Path file) throws IOException {
        Files.write(file, FlatZip.isFlat(input) ? FlatZip.pack(input) : input);
        try {
            parse(file);
        } catch (TenonException refused) {
            if (refused.getCause() instanceof OutOfMemoryError
                    || refused.getMessage().indexOf('\u001b') >= 0) {
                throw new AssertionError("Refused in the wrong way", refused);
            }
        }
    }

    /** Files of the corpus; each zip also in its flat form. */
    List<byte[]> seeds() throws IOException {
        List<byte[]> seeds = new ArrayList<>();
        try (Stream<Path> tree = Files.walk(Corpus.path(seedDirectory))) {
            for (Path file : tree.filter(Files::isRegularFile).sorted().toList()) {
                if (file.toString().matches(seedPaths)) {
                    seeds.add(Files.readAllBytes(file));
                    seeds.add(FlatZip.of(Zips.unpack(Files.readAllBytes(file))));
                }
            }
        }
        if (this == DETECTION) {
            seeds.add(FlatZip.of(Map.of("m/1/saved_model.pb", new byte[] {8, 1, 18}, "m/1/assets/a", new byte[1])));
        }
        return seeds;
    }

    /** Evaluates the conditions on sizes that an exported program has. */
    static void checkSmallInputs(CallingConvention convention) {
        List<Tensor> inputs = new ArrayList<>();
        for (CallingConvention.Port input : convention.inputs()) {
            List<Long> dims = Objects.requireNonNullElse(input.spec().shape(), List.of());
            if (dims.stream().mapToDouble(dim -> Math.max(dim, 4)).reduce(1, (a, b) -> a * b) > 1e5) {
                return;
            }
            inputs.add(Tensor.zeros(
                    Objects.requireNonNullElse(input.spec().dtype(), DType.FLOAT32),
                    dims.stream().mapToLong(dim -> dim < 0 ? 4 : dim).toArray()));
        }
        try {
            convention.rules().check(new InputView(inputs.toArray(Tensor[]::new), Map.of()));
        } catch (IllegalArgumentException refused) {
            requireEqual(IllegalArgumentException.class, refused.getClass());
        }
    }

    static void requireEqual(Object expected, Object actual) {
        if (!expected.equals(actual)) {
            throw new AssertionError(actual + " should be " + expected);
        }
    }
}
