package dev.tenon.text.internal.architecture;

import dev.tenon.ErrorCode;
import dev.tenon.text.internal.json.ModelFiles;
import dev.tenon.text.internal.json.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A directory's {@code config.json}. Every setting that changes the result is either applied or refused. */
public record ModelConfig(Settings settings, Architecture architecture, Head head) {
    private static final Map<String, Function<Settings, Architecture>> ARCHITECTURES = new TreeMap<>(Map.of(
            "bert", Bert::new,
            "roberta", Roberta::new,
            "xlm-roberta", Roberta::new,
            "camembert", Roberta::new,
            "distilbert", DistilBert::new,
            "mpnet", MpNet::new,
            "modernbert", ModernBert::new,
            "qwen3", Qwen3::new));

    /** Base models are published with the head that they were pretrained with, which {@code AutoModel} drops. */
    private static final Pattern BASE_CLASS = Pattern.compile(".*(Model|ForMaskedLM|ForCausalLM|ForPreTraining)");

    /** The head on the encoder. */
    public enum Head {
        NONE,
        SEQUENCE_CLASSIFICATION,
        TOKEN_CLASSIFICATION
    }

    public static ModelConfig read(Path directory) {
        Path adapterFile = directory.resolve("adapter_config.json");
        if (Files.exists(adapterFile)) {
            throw ModelFiles.createError(
                    ErrorCode.UNSUPPORTED_FORMAT,
                    adapterFile,
                    "PEFT adapters are not supported; in Python, save model.merge_and_unload() to another directory");
        }
        Settings settings = Settings.read(directory.resolve("config.json"));
        Function<Settings, Architecture> constructor = ARCHITECTURES.get(settings.getString("model_type"));
        if (constructor == null) {
            throw settings.createUnsupportedError(
                    "model_type", "use one of " + ARCHITECTURES.keySet() + ", or " + ModelFiles.EXPORT_ADVICE);
        }
        for (String key : List.of("auto_map", "quantization_config", "pruned_heads")) {
            if (!settings.getSection(key).keys().isEmpty()) {
                throw settings.createUnsupportedError(key, ModelFiles.EXPORT_ADVICE);
            }
        }
        for (String key : List.of("is_decoder", "add_cross_attention")) {
            if (settings.getBoolean(key, false)) {
                throw settings.createUnsupportedError(key, ModelFiles.EXPORT_ADVICE);
            }
        }
        if (settings.getBoolean("is_causal", false)
                && !settings.getString("model_type").equals("qwen3")) {
            throw settings.createUnsupportedError("is_causal", ModelFiles.EXPORT_ADVICE);
        }
        return new ModelConfig(settings, constructor.apply(settings), readHead(settings));
    }

    private static Head readHead(Settings settings) {
        String className =
                settings.getStrings("architectures").stream().findFirst().orElse("Model");
        if (className.endsWith("ForSequenceClassification")) {
            return Head.SEQUENCE_CLASSIFICATION;
        }
        if (className.endsWith("ForTokenClassification")) {
            return Head.TOKEN_CLASSIFICATION;
        }
        if (BASE_CLASS.matcher(className).matches()) {
            return Head.NONE;
        }
        throw settings.createUnsupportedError("architectures", ModelFiles.EXPORT_ADVICE);
    }

    /** The number of a classification head's labels. */
    public int countLabels() {
        int namedCount = settings.getSection("id2label").keys().size();
        return namedCount > 0 ? namedCount : settings.getSize("num_labels", 2);
    }

    /** The names of a classification head's labels, in the order of its logits. */
    public List<String> readLabels() {
        Settings names = settings.getSection("id2label");
        return IntStream.range(0, countLabels())
                .mapToObj(id -> names.keys().isEmpty() ? "LABEL_" + id : names.getString(Integer.toString(id)))
                .toList();
    }

    /** Throws unless the model has a head that classifies whole texts. */
    public void requireSequenceClassification() {
        if (head != Head.SEQUENCE_CLASSIFICATION) {
            throw settings.createUnsupportedError(
                    "architectures", "scores and labels need a model with a ...ForSequenceClassification head");
        }
    }

    /** Reads the number of attention heads, which must divide {@code total}. */
    static int readHeadCount(Settings config, String key, int defaultValue, int total) {
        int headCount = config.getSize(key, defaultValue);
        if (total % headCount != 0) {
            throw config.createInvalidError(key, "is " + headCount + ", which doesn't divide " + total);
        }
        return headCount;
    }

    /** Whether layer {@code index} has a sliding window according to {@code layer_types}, if the file has that. */
    static boolean isSlidingLayer(Settings config, int index, boolean defaultValue) {
        if (!config.has("layer_types")) {
            return defaultValue;
        }
        List<String> types = config.getStrings("layer_types");
        if (index >= types.size()) {
            throw config.createInvalidError(
                    "layer_types", "has " + types.size() + " entries, fewer than there are layers");
        }
        return switch (types.get(index)) {
            case "full_attention" -> false;
            case "sliding_attention" -> true;
            default -> throw config.createUnsupportedError("layer_types", ModelFiles.EXPORT_ADVICE);
        };
    }
}
