package dev.tenon.tensorflow.interop;

import static dev.tenon.raw.tensorflow.AttributeApi.TF_OperationGetAttrMetadata;
import static dev.tenon.raw.tensorflow.GraphApi.TF_GraphOperationByName;
import static dev.tenon.raw.tensorflow.TF_AttrType.TF_ATTR_INT;
import static dev.tenon.raw.tensorflow.TF_AttrType.TF_ATTR_STRING;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tenon.raw.tensorflow.TF_AttrMetadata;
import dev.tenon.raw.tensorflow.TF_Operation;
import dev.tenon.raw.tensorflow.TF_StringView;
import dev.tenon.tensorflow.AttrKind;
import dev.tenon.tensorflow.AttrMetadata;
import dev.tenon.tensorflow.GraphInfo;
import dev.tenon.tensorflow.InputTensor;
import dev.tenon.tensorflow.Operation;
import dev.tenon.tensorflow.internal.NativeGraph;
import dev.tenon.tensorflow.internal.Statuses;
import dev.tenon.tensorflow.internal.TensorFlowRuntime;
import dev.tenon.testing.Corpus;
import java.io.IOException;
import java.nio.file.Files;
import java.util.OptionalLong;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tensorflow.proto.GraphDef;

class RawValuesTest {
    @BeforeAll
    static void load() {
        TensorFlowRuntime.ensureLoaded();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "a\0b\0", "東京 😀"})
    void textGoesThroughAViewByItsLength(String text) {
        TF_StringView view = RawValues.toView(text);
        System.gc();

        assertThat(view.len()).isEqualTo(text.getBytes(UTF_8).length);
        assertThat(RawValues.toString(view)).isEqualTo(text);
        view.close();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RawValues.toString(view))
                .withMessageContaining("closed");
    }

    @Test
    void closingAViewFreesItsBytes() {
        long before = Pointer.totalBytes();
        RawValues.toView(new byte[1 << 20]).close();

        assertThat(Pointer.totalBytes()).isLessThanOrEqualTo(before);
    }

    @Test
    void aViewNeedsNoTerminatorAndNoText() {
        try (BytePointer data = new BytePointer(new byte[] {-1, 0, -128, 'x', 'y'});
                TF_StringView view = new TF_StringView()) {
            assertThat(RawValues.toBytes(view.data(data).len(3))).containsExactly(-1, 0, -128);
            assertThat(RawValues.toBytes(view.data(null).len(0))).isEmpty();
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> RawValues.toBytes(view.data(null).len(1)))
                    .withMessageContaining("null");
            for (long length : new long[] {1L << 31, 1L << 32, -1}) {
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> RawValues.toString(view.data(data).len(length)))
                        .withMessageContaining("2 GB");
            }
        }
    }

    @Test
    void undefinedSizesAreAbsentWhateverTheStructHolds() {
        try (TF_AttrMetadata raw = new TF_AttrMetadata()) {
            raw.is_list((byte) 0).list_size(12345).type(TF_ATTR_INT).total_size(678);

            assertThat(RawValues.toRecord(raw))
                    .isEqualTo(new AttrMetadata(AttrKind.INT, OptionalLong.empty(), OptionalLong.empty()));
            assertThatIllegalArgumentException().isThrownBy(() -> RawValues.toRecord(raw.type(9)));
        }
    }

    @Test
    void metadataKeepsSizesPastAnInt() {
        AttrMetadata metadata = new AttrMetadata(AttrKind.STRING, OptionalLong.of(3L << 32), OptionalLong.of(5L << 32));
        try (TF_AttrMetadata raw = RawValues.toRaw(metadata)) {
            assertThat(raw.type()).isEqualTo(TF_ATTR_STRING);
            assertThat(raw.list_size()).isEqualTo(3L << 32);
            assertThat(RawValues.toRecord(raw)).isEqualTo(metadata);
        }
    }

    @Test
    void inspectionAgreesWithTheImportedGraph() throws IOException {
        byte[] bytes = Files.readAllBytes(Corpus.path("tensorflow/frozen_graph/model.pb"));
        try (NativeGraph imported = NativeGraph.of(GraphDef.parseFrom(bytes))) {
            for (Operation operation : GraphInfo.parse(bytes).operations()) {
                TF_Operation raw = TF_GraphOperationByName(imported.handle(), operation.name());
                operation.attributes().forEach((name, attribute) -> {
                    try (TF_AttrMetadata metadata = Statuses.call(s -> TF_OperationGetAttrMetadata(raw, name, s))) {
                        assertThat(attribute.metadata()).isEqualTo(RawValues.toRecord(metadata));
                    }
                });
                for (InputTensor input : operation.inputs()) {
                    try (var rawInput = RawValues.toRaw(input, imported.handle())) {
                        assertThat(rawInput.node().address()).isEqualTo(raw.address());
                        assertThat(RawValues.toRecord(rawInput)).isEqualTo(input);
                    }
                }
            }
        }
    }
}
