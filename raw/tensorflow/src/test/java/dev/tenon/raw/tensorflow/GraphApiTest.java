package dev.tenon.raw.tensorflow;

import static dev.tenon.raw.tensorflow.CoreApi.TF_DeleteBuffer;
import static dev.tenon.raw.tensorflow.CoreApi.TF_DeleteTensor;
import static dev.tenon.raw.tensorflow.CoreApi.TF_NewBuffer;
import static dev.tenon.raw.tensorflow.GraphApi.TF_AddGradients;
import static dev.tenon.raw.tensorflow.GraphApi.TF_DeleteImportGraphDefOptions;
import static dev.tenon.raw.tensorflow.GraphApi.TF_GraphImportGraphDef;
import static dev.tenon.raw.tensorflow.GraphApi.TF_GraphOperationByName;
import static dev.tenon.raw.tensorflow.GraphApi.TF_GraphToGraphDef;
import static dev.tenon.raw.tensorflow.GraphApi.TF_ImportGraphDefOptionsSetPrefix;
import static dev.tenon.raw.tensorflow.GraphApi.TF_NewImportGraphDefOptions;
import static dev.tenon.raw.tensorflow.GraphApi.TF_OperationName;
import static dev.tenon.raw.tensorflow.GraphApi.TF_OperationNumInputs;
import static dev.tenon.raw.tensorflow.SessionApi.TF_DeleteSession;
import static dev.tenon.raw.tensorflow.SessionApi.TF_DeleteSessionOptions;
import static dev.tenon.raw.tensorflow.SessionApi.TF_LoadSessionFromSavedModel;
import static dev.tenon.raw.tensorflow.SessionApi.TF_NewSession;
import static dev.tenon.raw.tensorflow.SessionApi.TF_NewSessionOptions;
import static dev.tenon.raw.tensorflow.SessionApi.TF_SessionRun;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.bytedeco.javacpp.PointerPointer;
import org.junit.jupiter.api.Test;

class GraphApiTest extends RawTest {
    @Test
    void buildsDifferentiatesAndRunsAGraph() {
        TF_Output x = placeholder("x");
        TF_Output cube = operation("Mul", "cube", operation("Square", "square", x), x);
        TF_Output slope = new TF_Output();
        TF_AddGradients(graph, cube, 1, x, 1, null, status, slope);
        assertOk();

        assertThat(run(newSession(), x, tensor(new float[] {2, -3}, 2), slope)).containsExactly(12, 27);
    }

    @Test
    void importsWhatItExported() {
        operation("Neg", "negated", placeholder("x"));
        TF_Buffer exported = TF_NewBuffer();
        TF_GraphToGraphDef(graph, exported, status);
        TF_ImportGraphDefOptions options = TF_NewImportGraphDefOptions();
        TF_ImportGraphDefOptionsSetPrefix(options, "copy");
        TF_GraphImportGraphDef(graph, exported, options, status);
        TF_DeleteImportGraphDefOptions(options);
        TF_DeleteBuffer(exported);
        assertOk();

        assertThat(run(newSession(), named("copy/x"), tensor(new float[] {4}), named("copy/negated")))
                .containsExactly(-4);
    }

    @Test
    void loadsASavedModelWithItsVariables() {
        Path model = Path.of(System.getProperty("tenon.root"), "safe/testing/corpus/serving/tensorflow/times2");
        TF_SessionOptions options = TF_NewSessionOptions();
        TF_Session session = TF_LoadSessionFromSavedModel(
                options, null, model.toString(), new PointerPointer<>("serve"), 1, graph, null, status);
        TF_DeleteSessionOptions(options);
        assertOk();

        TF_Tensor input = tensor(new float[] {1, 2, 3, 4}, 1, 4);
        assertThat(run(session, named("serving_default_x"), input, named("StatefulPartitionedCall")))
                .containsExactly(2, 4, 6, 8);
    }

    @Test
    void theHashOfAnInputIsTensorFlowsOwn() {
        TF_Output x = placeholder("x");
        InputTensor.Hash hash = new InputTensor.Hash();
        for (String name : List.of("first", "second")) {
            TF_Operation operation = operation("AddV2", name, x, x).oper();
            for (int index = 0; index < TF_OperationNumInputs(operation); index++) {
                InputTensor input = new InputTensor(new Node(operation), index);
                // Hash64Combine, of tsl/platform/hash.h, over the node's address and the index.
                long address = operation.address();
                long expected = address ^ (index + 0x9e3779b97f4a7800L + (address << 10) + (address >>> 4));

                assertThat(hash.apply(input)).isEqualTo(expected);
                assertThat(TF_OperationName(new TF_Operation(input.node()))).isEqualTo(name);
                assertThat(input.equalTo(new InputTensor(new Node(operation), 0)))
                        .isEqualTo(index == 0);
            }
        }
        assertThat(hash.apply(new InputTensor())).isEqualTo(0x9e3779b97f4a7800L);
    }

    private TF_Output named(String name) {
        return new TF_Output().oper(TF_GraphOperationByName(graph, name)).index(0);
    }

    private TF_Session newSession() {
        TF_SessionOptions options = TF_NewSessionOptions();
        TF_Session session = TF_NewSession(graph, options, status);
        TF_DeleteSessionOptions(options);
        assertOk();
        return session;
    }

    /** Runs a session once, and deletes it and the input. */
    private float[] run(TF_Session session, TF_Output feed, TF_Tensor input, TF_Output fetch) {
        PointerPointer<TF_Tensor> outputs = new PointerPointer<>(1);
        TF_SessionRun(
                session, null, feed, new PointerPointer<>(1).put(input), 1, fetch, outputs, 1, null, 0, null, status);
        assertOk();
        TF_DeleteTensor(input);
        TF_DeleteSession(session, status);
        return take(outputs.get(TF_Tensor.class));
    }
}
