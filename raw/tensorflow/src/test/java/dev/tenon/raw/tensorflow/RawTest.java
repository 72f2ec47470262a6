package dev.tenon.raw.tensorflow;

import static dev.tenon.raw.tensorflow.AttributeApi.TF_SetAttrType;
import static dev.tenon.raw.tensorflow.CoreApi.TF_AllocateTensor;
import static dev.tenon.raw.tensorflow.CoreApi.TF_DeleteStatus;
import static dev.tenon.raw.tensorflow.CoreApi.TF_DeleteTensor;
import static dev.tenon.raw.tensorflow.CoreApi.TF_GetCode;
import static dev.tenon.raw.tensorflow.CoreApi.TF_Message;
import static dev.tenon.raw.tensorflow.CoreApi.TF_NewStatus;
import static dev.tenon.raw.tensorflow.CoreApi.TF_TensorData;
import static dev.tenon.raw.tensorflow.CoreApi.TF_TensorElementCount;
import static dev.tenon.raw.tensorflow.GraphApi.TF_AddInput;
import static dev.tenon.raw.tensorflow.GraphApi.TF_DeleteGraph;
import static dev.tenon.raw.tensorflow.GraphApi.TF_FinishOperation;
import static dev.tenon.raw.tensorflow.GraphApi.TF_NewGraph;
import static dev.tenon.raw.tensorflow.GraphApi.TF_NewOperation;
import static dev.tenon.raw.tensorflow.TF_Code.TF_OK;
import static dev.tenon.raw.tensorflow.TF_DataType.TF_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;

import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.PointerScope;
import org.junit.jupiter.api.AfterEach;

/** What the tests of the raw API share: a status, a graph and float tensors. */
abstract class RawTest {
    final TF_Status status = TF_NewStatus();
    final TF_Graph graph = TF_NewGraph();
    private final PointerScope structs = new PointerScope();

    @AfterEach
    void free() {
        structs.close();
        TF_DeleteGraph(graph);
        TF_DeleteStatus(status);
    }

    void assertOk() {
        assertThat(TF_GetCode(status)).as(TF_Message(status)).isEqualTo(TF_OK);
    }

    TF_Output placeholder(String name) {
        TF_OperationDescription description = TF_NewOperation(graph, "Placeholder", name);
        TF_SetAttrType(description, "dtype", TF_FLOAT);
        return finish(description);
    }

    TF_Output operation(String op, String name, TF_Output... inputs) {
        TF_OperationDescription description = TF_NewOperation(graph, op, name);
        for (TF_Output input : inputs) {
            TF_AddInput(description, input);
        }
        return finish(description);
    }

    static TF_Tensor tensor(float[] values, long... shape) {
        TF_Tensor tensor = TF_AllocateTensor(TF_FLOAT, shape, shape.length, (long) Float.BYTES * values.length);
        new FloatPointer(TF_TensorData(tensor)).put(values);
        return tensor;
    }

    /** Reads a tensor and deletes it. */
    static float[] take(TF_Tensor tensor) {
        float[] values = new float[(int) TF_TensorElementCount(tensor)];
        new FloatPointer(TF_TensorData(tensor)).get(values);
        TF_DeleteTensor(tensor);
        return values;
    }

    private TF_Output finish(TF_OperationDescription description) {
        TF_Operation operation = TF_FinishOperation(description, status);
        assertOk();
        return new TF_Output().oper(operation).index(0);
    }
}
