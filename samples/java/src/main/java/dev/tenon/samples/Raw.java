package dev.tenon.samples;

import static dev.tenon.raw.tensorflow.CoreApi.TF_DeleteBuffer;
import static dev.tenon.raw.tensorflow.CoreApi.TF_DeleteStatus;
import static dev.tenon.raw.tensorflow.CoreApi.TF_GetCode;
import static dev.tenon.raw.tensorflow.CoreApi.TF_Message;
import static dev.tenon.raw.tensorflow.CoreApi.TF_NewBufferFromString;
import static dev.tenon.raw.tensorflow.CoreApi.TF_NewStatus;
import static dev.tenon.raw.tensorflow.GraphApi.TF_DeleteGraph;
import static dev.tenon.raw.tensorflow.GraphApi.TF_DeleteImportGraphDefOptions;
import static dev.tenon.raw.tensorflow.GraphApi.TF_GraphImportGraphDef;
import static dev.tenon.raw.tensorflow.GraphApi.TF_NewGraph;
import static dev.tenon.raw.tensorflow.GraphApi.TF_NewImportGraphDefOptions;
import static dev.tenon.raw.tensorflow.TF_Code.TF_OK;

import dev.tenon.raw.tensorflow.TF_Buffer;
import dev.tenon.raw.tensorflow.TF_Graph;
import dev.tenon.raw.tensorflow.TF_ImportGraphDefOptions;
import dev.tenon.raw.tensorflow.TF_Status;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jetbrains.annotations.Nullable;

/** What code on the raw TensorFlow API has to do for itself. */
final class Raw {
    private Raw() {}

    static void check(TF_Status status) {
        if (TF_GetCode(status) != TF_OK) {
            throw new IllegalStateException(TF_Message(status));
        }
    }

    static <T> T checked(@Nullable T result, TF_Status status) {
        check(status);
        return Objects.requireNonNull(result);
    }

    /** Imports a GraphDef for the length of {@code action}. */
    static <T> T withGraph(byte[] graphDef, BiFunction<TF_Graph, TF_Status, T> action) {
        TF_Status status = TF_NewStatus();
        TF_Graph graph = TF_NewGraph();
        TF_Buffer buffer = TF_NewBufferFromString(graphDef, graphDef.length);
        TF_ImportGraphDefOptions options = TF_NewImportGraphDefOptions();
        try {
            TF_GraphImportGraphDef(graph, buffer, options, status);
            check(status);
            return action.apply(graph, status);
        } finally {
            TF_DeleteImportGraphDefOptions(options);
            TF_DeleteBuffer(buffer);
            TF_DeleteGraph(graph);
            TF_DeleteStatus(status);
        }
    }
}
