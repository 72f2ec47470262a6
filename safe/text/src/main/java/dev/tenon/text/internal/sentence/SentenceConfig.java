package dev.tenon.text.internal.sentence;

import dev.tenon.ErrorCode;
import dev.tenon.support.Names;
import dev.tenon.text.internal.graph.Activation;
import dev.tenon.text.internal.json.ModelFiles;
import dev.tenon.text.internal.json.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The sentence-transformers files of a directory, as versions 2 to 6 write them. A directory without any has that
 * library's defaults.
 *
 * @param transformerDirectory where {@code config.json}, the weights and the tokenizer are
 * @param transformer {@code sentence_bert_config.json}
 * @param model {@code config_sentence_transformers.json}
 * @param modules the modules after the transformer
 */
public record SentenceConfig(
        Path transformerDirectory, Settings transformer, Settings model, List<ModuleConfig> modules) {
    private static final List<String> TRANSFORMER_FILE_KINDS =
            List.of("bert", "roberta", "distilbert", "camembert", "xlm-roberta");
    /** Arguments that sentence-transformers passes on to transformers, where they can change any setting. */
    private static final List<String> OVERRIDE_KEYS = List.of(
            "model_args",
            "tokenizer_args",
            "config_args",
            "model_kwargs",
            "processor_kwargs",
            "config_kwargs",
            "processing_kwargs");

    /**
     * One entry of {@code modules.json}.
     *
     * @param kind the simple name of its class, or the empty string if that is not one of sentence-transformers
     */
    public record ModuleConfig(Settings entry, String kind, Path directory) {
        Settings readSettings() {
            return Settings.read(directory.resolve("config.json"));
        }
    }

    public static SentenceConfig read(Path directory) {
        Settings model = Settings.readOptional(directory.resolve("config_sentence_transformers.json"));
        Path modulesFile = directory.resolve("modules.json");
        if (!Files.exists(modulesFile)) {
            return new SentenceConfig(directory, Settings.createEmpty(modulesFile), model, List.of());
        }
        List<ModuleConfig> modules = Settings.readArray(modulesFile).stream()
                .map(entry -> readModule(entry, directory))
                .toList();
        if (modules.isEmpty()) {
            throw ModelFiles.createError(ErrorCode.CORRUPT_FILE, modulesFile, "it lists no modules");
        }
        if (!modules.getFirst().kind().equals("Transformer")) {
            throw modules.getFirst().entry().createUnsupportedError("type", "the first module must be a Transformer");
        }
        Path transformerDirectory = modules.getFirst().directory();
        return new SentenceConfig(
                transformerDirectory, readTransformer(transformerDirectory), model, modules.subList(1, modules.size()));
    }

    private static ModuleConfig readModule(Settings entry, Path directory) {
        String type = entry.getString("type");
        String kind = type.startsWith("sentence_transformers.") ? type.substring(type.lastIndexOf('.') + 1) : "";
        return new ModuleConfig(entry, kind, entry.resolveRelativePath("path", directory));
    }

    private static Settings readTransformer(Path directory) {
        List<Path> files = TRANSFORMER_FILE_KINDS.stream()
                .map(kind -> directory.resolve("sentence_" + kind + "_config.json"))
                .toList();
        Settings settings = Settings.readOptional(
                files.stream().filter(Files::exists).findFirst().orElse(files.getFirst()));
        for (String key : OVERRIDE_KEYS) {
            if (!Set.of("trust_remote_code")
                    .containsAll(settings.getSection(key).keys())) {
                throw settings.createUnsupportedError(
                        key, "put these settings in config.json or tokenizer_config.json");
            }
        }
        for (String key : List.of("query_length", "document_length", "query_expansion", "tokenizer_name_or_path")) {
            if (settings.has(key)) {
                throw settings.createUnsupportedError(key, ModelFiles.EXPORT_ADVICE);
            }
        }
        if (!Set.of("feature-extraction", "sequence-classification")
                .contains(settings.getString("transformer_task", "feature-extraction"))) {
            throw settings.createUnsupportedError("transformer_task", ModelFiles.EXPORT_ADVICE);
        }
        Settings modalities = settings.getSection("modality_config");
        if (!Set.of("text").containsAll(modalities.keys())) {
            throw settings.createUnsupportedError("modality_config", "only plain text is, without a chat template");
        }
        if (!Set.of("last_hidden_state", "logits")
                .contains(modalities.getSection("text").getString("method_output_name", "logits"))) {
            throw modalities.getSection("text").createUnsupportedError("method_output_name", ModelFiles.EXPORT_ADVICE);
        }
        return settings;
    }

    /** Whether the modules compute a reranker's scores, and not an embedding. */
    public boolean hasScoreModules() {
        return !modules.isEmpty() && model.getString("model_type", "").equals("CrossEncoder");
    }

    /** Whether an embedding model's texts are stripped, as the versions did that don't save the transformer's task. */
    public boolean stripsTexts() {
        return !transformer.has("transformer_task");
    }

    /** The prompts by their names. */
    public Map<String, String> readPrompts() {
        Settings section = model.getSection("prompts");
        Map<String, String> prompts = new LinkedHashMap<>();
        section.keys().forEach(name -> prompts.put(name, section.getString(name, "")));
        return Collections.unmodifiableMap(prompts);
    }

    /** The prompt for texts that are given none; empty by default. */
    public String readDefaultPrompt() {
        if (!model.has("default_prompt_name")) {
            return "";
        }
        String prompt = readPrompts().get(model.getString("default_prompt_name"));
        if (prompt == null) {
            throw model.createInvalidError(
                    "default_prompt_name",
                    "must be one of " + Names.list(readPrompts().keySet()));
        }
        return prompt;
    }

    /** What {@code CrossEncoder} applies to its logits. Each version saves it under another key. */
    public Activation readScoreActivation(Settings config, int labelCount) {
        Activation activation = labelCount == 1 ? Activation.SIGMOID : Activation.IDENTITY;
        activation = Activation.read(config, "sbert_ce_default_activation_function", activation);
        activation = Activation.read(config.getSection("sentence_transformers"), "activation_fn", activation);
        return Activation.read(model, "activation_fn", activation);
    }
}
