package dev.tenon.text.internal.vocabulary;

import dev.tenon.text.internal.json.Settings;

/** The token for text that the vocabulary lacks. As in Python, a model without one fails only when it needs it. */
record UnknownToken(Settings settings, String key, int id) {
    static UnknownToken find(Settings settings, Vocabulary vocabulary) {
        int id = settings.has("unk_token") ? vocabulary.findId(settings.getString("unk_token")) : Vocabulary.ABSENT;
        return new UnknownToken(settings, "unk_token", id);
    }

    int requireId() {
        if (id == Vocabulary.ABSENT) {
            throw settings.createInvalidError(key, "is not in the vocabulary, but the text has an unknown character");
        }
        return id;
    }
}
