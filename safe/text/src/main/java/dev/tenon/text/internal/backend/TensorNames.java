package dev.tenon.text.internal.backend;

import java.util.List;

/** The names of a Hugging Face model's inputs and outputs. */
public final class TensorNames {
    public static final String INPUT_IDS = "input_ids";
    public static final String ATTENTION_MASK = "attention_mask";
    public static final String TOKEN_TYPE_IDS = "token_type_ids";
    public static final String PROMPT_LENGTH = "prompt_length";

    public static final String LAST_HIDDEN_STATE = "last_hidden_state";
    public static final String POOLER_OUTPUT = "pooler_output";
    public static final String SENTENCE_EMBEDDING = "sentence_embedding";
    public static final String LOGITS = "logits";
    public static final String SCORES = "scores";

    static final List<String> OUTPUTS = List.of(LAST_HIDDEN_STATE, POOLER_OUTPUT, SENTENCE_EMBEDDING, LOGITS, SCORES);

    private TensorNames() {}
}
