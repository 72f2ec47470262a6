package dev.tenon.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The first bytes of a file, one to a character, and what they say it is. */
public record FileStart(String bytes) {
    /** The names of the file that makes a directory a SavedModel: binary, then text. */
    public static final List<String> SAVED_MODEL_NAMES = List.of("saved_model.pb", "saved_model.pbtxt");

    private static final int LENGTH = 1 << 14;

    private static final String VARINT = "[\\x80-\\xff]{0,9}+[\\x00-\\x7f]";
    /** A byte order mark, white space and comments. */
    private static final String LEAD = "(?:\\xef\\xbb\\xbf)?(?:\\s++|#[^\\n]*+)*+";
    /** The first NodeDef: a name, then an op. */
    private static final String NODE =
            "\\x0a" + VARINT + "\\x0a" + VARINT + "[\\x21-\\xff]*+\\x12[\\x01-\\x7f][A-Za-z_]";

    private static final Pattern ZIP = pattern("PK(?:\\x03\\x04|\\x05\\x06)");
    /** Nodes come first, unless the writer put the few bytes of the versions before them. */
    private static final Pattern GRAPH_DEF =
            pattern("(?:\\x22.{1,24}?)?" + NODE + "|" + LEAD + "(?:node|library|versions)\\s*+:?\\s*+[{<\\[]");

    private static final Pattern SAVED_MODEL = pattern("\\x08\\x01\\x12");
    private static final Pattern SAVED_MODEL_TEXT = pattern(LEAD + "(?:saved_model_schema_version|meta_graphs)\\b");

    /** In order: the longer signatures come before those that a few bytes could match by chance. */
    private static final List<Map.Entry<NotAModel, Pattern>> OTHERS = List.of(
            sign(NotAModel.EMPTY, "\\z"),
            sign(NotAModel.LFS_POINTER, "version https://git-lfs"),
            sign(NotAModel.KERAS_HDF5, "\\x89HDF\\r\\n"),
            sign(NotAModel.NUMPY, "\\x93NUMPY"),
            sign(NotAModel.GGUF, "GGUF"),
            sign(NotAModel.SHARED_LIBRARY, "\\x7fELF"),
            sign(NotAModel.TFLITE, ".{4}TFL3"),
            sign(NotAModel.TORCH_MOBILE, ".{4}(?:PTMF|ET\\d\\d)"),
            sign(NotAModel.SAFETENSORS, ".{4}\\x00{4}\\{"),
            sign(NotAModel.TORCH_LEGACY, "\\x80.{1,10}\\x8a\\x0a\\x6c\\xfc\\x9c\\x46"),
            sign(NotAModel.TARBALL, "\\x1f\\x8b\\x08|.{257}ustar"),
            sign(NotAModel.PICKLE, "\\x80[\\x02-\\x05]"),
            sign(NotAModel.ONNX, "\\x08[\\x02-\\x20][\\x12\\x1a\\x22\\x28\\x32\\x3a\\x42]|.{4}ORTM"),
            sign(NotAModel.CHECKPOINT, "model_checkpoint_path:"),
            sign(NotAModel.META_GRAPH, "\\x0a" + VARINT + "\\x12" + VARINT + "\\x0a|meta_info_def\\b"),
            sign(NotAModel.WEB_PAGE, LEAD + "<(?i:!doctype|html|\\?xml)"),
            sign(NotAModel.JSON, LEAD + "\\{\\s*+\""));

    public static FileStart of(Path file) throws IOException {
        try (InputStream stream = Files.newInputStream(file)) {
            return of(stream);
        }
    }

    public static FileStart of(InputStream stream) throws IOException {
        return new FileStart(new String(stream.readNBytes(LENGTH), ISO_8859_1));
    }

    public boolean isZip() {
        return ZIP.matcher(bytes).lookingAt();
    }

    public boolean isGraphDef() {
        return GRAPH_DEF.matcher(bytes).lookingAt();
    }

    public boolean isBinarySavedModel() {
        return SAVED_MODEL.matcher(bytes).lookingAt();
    }

    public boolean isTextSavedModel() {
        return SAVED_MODEL_TEXT.matcher(bytes).lookingAt();
    }

    /** What the file is, given that it is none of the above. */
    public NotAModel other() {
        return OTHERS.stream()
                .filter(other -> other.getValue().matcher(bytes).lookingAt())
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(NotAModel.UNKNOWN);
    }

    private static Map.Entry<NotAModel, Pattern> sign(NotAModel kind, String start) {
        return Map.entry(kind, pattern(start));
    }

    private static Pattern pattern(String start) {
        return Pattern.compile(start, Pattern.DOTALL);
    }
}
