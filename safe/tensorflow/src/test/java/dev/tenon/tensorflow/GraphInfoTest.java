package dev.tenon.tensorflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.tenon.DType;
import dev.tenon.Model;
import dev.tenon.TenonException;
import dev.tenon.testing.Corpus;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.NodeDef;

class GraphInfoTest {
    private static final String ATTRIBUTES = "tensorflow/attributes/model.pb";

    @Test
    void everyAttributeReadsAsInPythonAfterTheModelHasClosed() {
        GraphInfo graph;
        try (Model model = Corpus.tensorflow("attributes").load()) {
            graph = GraphInfo.of(model);
        }
        JsonObject nodes = Fixtures.json("tensorflow/attributes/attrs.json");

        assertThat(graph).isEqualTo(GraphInfo.read(Corpus.path(ATTRIBUTES)));
        assertThat(graph.operations()).extracting(Operation::name).containsExactlyElementsOf(nodes.keySet());
        for (Operation operation : graph.operations()) {
            JsonObject node = nodes.getAsJsonObject(operation.name());
            JsonObject attributes = node.getAsJsonObject("attrs");
            assertThat(operation.op()).isEqualTo(node.get("op").getAsString());
            assertThat(operation.attributes().keySet()).containsExactlyElementsOf(attributes.keySet());
            operation
                    .attributes()
                    .forEach((name, actual) -> assertThat(actual)
                            .as("%s.%s", operation.name(), name)
                            .isEqualTo(attribute(attributes.getAsJsonObject(name))));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"lstm", "tf_example"})
    void functionsHaveTheOperationsAndEdgesThatPythonGivesThem(String name) {
        JsonObject functions = Fixtures.json("eager/bodies.json").getAsJsonObject(name);
        try (Model model = Corpus.tensorflow(name).load()) {
            GraphInfo graph = GraphInfo.of(model);

            assertThat(functions.size()).isGreaterThan(1);
            functions
                    .asMap()
                    .forEach((function, expected) -> check(graph.function(function), expected.getAsJsonObject()));
        }
    }

    @Test
    void edgesAgreeInBothDirections() {
        for (String name : List.of("tf1_legacy", "vocabulary_asset", "cond", "dtypes", "frozen_graph")) {
            try (Model model = Corpus.tensorflow(name).load()) {
                GraphInfo graph = GraphInfo.of(model);

                assertThat(graph.edges()).isNotEmpty().allSatisfy(edge -> {
                    assertThat(graph.sourceOf(edge.target())).isEqualTo(edge.source());
                    assertThat(graph.consumersOf(edge.source())).contains(edge.target());
                });
            }
        }
    }

    @Test
    void anInputSaysWhatFeedsItAndAnOutputWhoTakesIt() {
        GraphInfo graph = GraphInfo.parse(Fixtures.graph("""
                node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
                node { name: "unique" op: "Unique" input: "x" attr { key: "T" value { type: DT_FLOAT } } }
                node { name: "sum" op: "AddV2" input: "unique:1" input: "unique:1" input: "^x"
                       attr { key: "T" value { type: DT_INT32 } } }
                """));
        OutputTensor indices = new OutputTensor("unique", 1);

        assertThat(graph.sourceOf(new InputTensor("sum", 1))).isEqualTo(indices);
        assertThat(graph.consumersOf(indices)).containsExactly(new InputTensor("sum", 0), new InputTensor("sum", 1));
        assertThat(graph.consumersOf(new OutputTensor("unique", 0))).isEmpty();
        assertThat(graph.operation("sum").controlInputs()).containsExactly("x");
        assertThat(graph.operation("unique").attribute("out_idx").value().asDType())
                .isEqualTo(DType.INT32);
        EagerOpTest.refused(() -> graph.sourceOf(new InputTensor("sum", 2)), "no input 2");
        EagerOpTest.refused(() -> graph.operation("uniqe"), "did you mean 'unique'");
    }

    @Test
    void aRepeatedElementIsNotSpreadOutUntilAskedFor() {
        String constant = """
                node { name: "%s" op: "Const" attr { key: "dtype" value { type: DT_INT64 } }
                       attr { key: "value" value { tensor {
                         dtype: DT_INT64 tensor_shape { dim { size: %d } } int64_val: [1, 7] } } } }
                """;
        GraphInfo graph =
                GraphInfo.parse(Fixtures.graph(constant.formatted("huge", 1L << 40) + constant.formatted("some", 100)));

        assertThat(graph.operation("some").attribute("value").value().asTensor().toLongArray())
                .hasSize(100)
                .startsWith(1, 7, 7)
                .endsWith(7);
        EagerOpTest.refused(graph.operation("huge").attribute("value").value()::asTensor, "Java array");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            node { name: "a" op: "NoOp" } node { name: "a" op: "NoOp" }  | two operations
            node { name: "a" op: "NoOp" input: "gone" }                  | 'gone'
            node { name: "a" op: "NoOp" input: "a:3" }                   | no output 3
            node { name: "a" op: "Placeholder" }                         | is missing
            node { name: "a" op: "Made" } node { name: "b" op: "Up" }    | [Made, Up]
            """)
    void aBadGraphGetsAMessage(String graph, String part) {
        assertThatThrownBy(() -> GraphInfo.parse(Fixtures.graph(graph)))
                .isInstanceOf(TenonException.class)
                .hasMessageContaining(part);
    }

    @Test
    void readsAChainOfAHundredThousandNodes() {
        NodeDef.Builder node = NodeDef.newBuilder()
                .putAttr(
                        "T",
                        org.tensorflow.proto.AttrValue.newBuilder()
                                .setType(DataType.DT_FLOAT)
                                .build());
        GraphDef.Builder chain = GraphDef.newBuilder()
                .addNode(node.clone().setName("n0").setOp("Placeholder").putAttr("dtype", node.getAttrOrThrow("T")));
        for (int i = 1; i < 100_000; i++) {
            chain.addNode(node.clone()
                    .setName("n" + i)
                    .setOp("AddV2")
                    .addInput("n" + (i - 1))
                    .addInput("n0"));
        }
        GraphInfo graph = GraphInfo.parse(chain.build().toByteArray());

        assertThat(graph.consumersOf(new OutputTensor("n0", 0))).hasSize(100_000);
        assertThat(graph.sourceOf(new InputTensor("n99999", 0))).isEqualTo(new OutputTensor("n99998", 0));
    }

    private static void check(FunctionInfo function, JsonObject expected) {
        expected.getAsJsonObject("operations").asMap().forEach((name, json) -> {
            Operation operation = function.body().operation(name);
            JsonArray parts = json.getAsJsonArray();
            assertThat(operation.op()).isEqualTo(parts.get(0).getAsString());
            assertThat(operation.sources()).map(OutputTensor::toString).isEqualTo(texts(parts.get(1)));
            assertThat(operation.outputTypes()).map(AttrValue.TypeValue::name).isEqualTo(texts(parts.get(2)));
        });
        assertThat(function.results()).map(OutputTensor::toString).isEqualTo(texts(expected.get("results")));
    }

    private static List<String> texts(JsonElement array) {
        return Fixtures.items(array).map(JsonElement::getAsString).toList();
    }

    /** The sizes are worked out as c_api.h defines them. */
    private static Attribute attribute(JsonObject json) {
        String type = json.get("kind").getAsString();
        boolean isList = type.startsWith("list");
        String item = type.replaceAll("^list\\(?|\\)$", "").replace("func", "function");
        AttrKind kind = item.isEmpty() ? AttrKind.UNKNOWN : AttrKind.valueOf(item.toUpperCase(Locale.ROOT));
        List<AttrValue> values = (isList ? Fixtures.items(json.get("value")) : Stream.of(json.get("value")))
                .map(one -> value(kind, one))
                .toList();
        boolean sized = kind == AttrKind.STRING
                || (kind == AttrKind.SHAPE && !json.get("value").isJsonNull());
        return new Attribute(
                isList ? new AttrValue.ListValue(values) : values.get(0),
                new AttrMetadata(
                        kind,
                        isList ? OptionalLong.of(values.size()) : OptionalLong.empty(),
                        sized
                                ? OptionalLong.of(values.stream()
                                        .mapToLong(GraphInfoTest::size)
                                        .sum())
                                : OptionalLong.empty()));
    }

    private static long size(AttrValue value) {
        if (value instanceof AttrValue.ShapeValue shape) {
            return shape.dims() == null ? 0 : shape.dims().size();
        }
        return value.asBytes().length;
    }

    private static AttrValue value(AttrKind kind, JsonElement json) {
        return switch (kind) {
            case STRING ->
                json.isJsonObject()
                        ? new AttrValue.StringValue(HexFormat.of()
                                .parseHex(json.getAsJsonObject().get("hex").getAsString()))
                        : new AttrValue.StringValue(json.getAsString());
            case INT -> new AttrValue.IntValue(json.getAsLong());
            case FLOAT -> new AttrValue.FloatValue(json.getAsFloat());
            case BOOL -> new AttrValue.BoolValue(json.getAsBoolean());
            case TYPE -> new AttrValue.TypeValue(json.getAsString());
            case SHAPE ->
                new AttrValue.ShapeValue(
                        json.isJsonNull()
                                ? null
                                : Fixtures.items(json)
                                        .map(JsonElement::getAsLong)
                                        .toList());
            case TENSOR -> new AttrValue.TensorValue(Fixtures.tensor(json));
            case FUNCTION ->
                new AttrValue.FunctionValue(json.getAsJsonObject().get("name").getAsString(), Map.of());
            case PLACEHOLDER, UNKNOWN -> throw new AssertionError(kind);
        };
    }
}
