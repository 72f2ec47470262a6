package dev.tenon.tensorflow.internal.model;

import static dev.tenon.raw.tensorflow.CoreApi.TF_DeleteTensor;

import dev.tenon.raw.tensorflow.CoreApi;
import dev.tenon.raw.tensorflow.TF_Tensor;
import java.util.HashMap;
import java.util.Map;
import org.jetbrains.annotations.Nullable;

/** Owns a session's fed-back outputs, by the name of their input. Core's lock lets a writer run alone. */
final class FeedbackValues {
    private final Map<String, TF_Tensor> values = new HashMap<>();

    @Nullable
    TF_Tensor get(String input) {
        return values.get(input);
    }

    /** Takes over {@code value}. */
    void put(String input, TF_Tensor value) {
        TF_Tensor previous = values.put(input, value);
        if (previous != null) {
            TF_DeleteTensor(previous);
        }
    }

    void clear() {
        values.values().forEach(CoreApi::TF_DeleteTensor);
        values.clear();
    }
}
