package dev.tenon.text.internal.graph;

import dev.tenon.DType;
import dev.tenon.ErrorCode;
import dev.tenon.io.SafeTensors;
import dev.tenon.support.Names;
import dev.tenon.text.internal.json.ModelFiles;
import dev.tenon.text.internal.json.Settings;
import dev.tenon.torch.graph.FileTensor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The index of a directory's safetensors weights, sharded or not. It keeps no file open. */
public final class Checkpoint {
    private static final String FILE_NAME = "model.safetensors";
    private static final String INDEX_FILE_NAME = FILE_NAME + ".index.json";
    private static final List<String> PICKLE_FILE_NAMES = List.of("pytorch_model.bin", "pytorch_model.bin.index.json");
    private static final Set<DType> DTYPES = Set.of(DType.FLOAT32, DType.FLOAT16, DType.BFLOAT16);

    /** The only file, or the index of the shards. */
    private final Path rootFile;

    private final Map<String, FileTensor> tensors = new HashMap<>();

    private Checkpoint(Path rootFile, Collection<Path> files) {
        this.rootFile = rootFile;
        for (Path file : files) {
            ModelFiles.requireContent(file);
            for (SafeTensors.Region entry : SafeTensors.regions(file)) {
                // Checkpoints that were converted from TensorFlow have other names for a layer norm's parameters.
                String name = entry.name()
                        .replace("LayerNorm.gamma", "LayerNorm.weight")
                        .replace("LayerNorm.beta", "LayerNorm.bias");
                tensors.put(
                        name,
                        new FileTensor(file, entry.fileOffset(), entry.byteCount(), entry.dtype(), entry.shape()));
            }
        }
    }

    public static Checkpoint open(Path directory) {
        Path file = directory.resolve(FILE_NAME);
        Path indexFile = directory.resolve(INDEX_FILE_NAME);
        if (!Files.exists(file) && Files.exists(indexFile)) {
            return new Checkpoint(
                    indexFile, listShards(directory, Settings.read(indexFile).getSection("weight_map")));
        }
        for (String name : PICKLE_FILE_NAMES) {
            if (!Files.exists(file) && Files.exists(directory.resolve(name))) {
                throw ModelFiles.createError(
                        ErrorCode.UNSUPPORTED_FORMAT,
                        directory.resolve(name),
                        "the weights are pickled, which only Python can read; download " + FILE_NAME
                                + ", or load the model in Python and save it again with save_pretrained(directory)");
            }
        }
        return new Checkpoint(file, List.of(file));
    }

    private static Set<Path> listShards(Path directory, Settings weightMap) {
        Set<Path> shards = new TreeSet<>();
        for (String name : weightMap.keys()) {
            shards.add(weightMap.resolveRelativePath(name, directory));
        }
        return shards;
    }

    boolean contains(String name) {
        return tensors.containsKey(name);
    }

    /** The weight {@code name}, which must have {@code shape} and a floating-point dtype. */
    FileTensor get(String name, List<Long> shape) {
        FileTensor tensor = tensors.get(name);
        if (tensor == null) {
            throw ModelFiles.createError(
                    ErrorCode.CORRUPT_FILE,
                    rootFile,
                    "it lacks the weight " + Names.quote(name)
                            + " that config.json requires; download both files from one model");
        }
        if (!tensor.shape().equals(shape)) {
            throw ModelFiles.createError(
                    ErrorCode.CORRUPT_FILE,
                    tensor.file(),
                    "the weight " + Names.quote(name) + " has the shape " + tensor.shape()
                            + ", but config.json requires " + shape + "; download both files from one model");
        }
        if (!DTYPES.contains(tensor.dtype())) {
            throw ModelFiles.createError(
                    ErrorCode.UNSUPPORTED_FORMAT,
                    tensor.file(),
                    "the weight " + Names.quote(name) + " is " + tensor.dtype()
                            + "; save the model in float32, float16 or bfloat16");
        }
        return tensor;
    }
}
