package dev.tenon.spark;

import static dev.tenon.spark.LocalSpark.stage;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tenon.TenonException;
import dev.tenon.testing.Corpus;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Mistakes that are found on the driver, without any data. */
class SchemaTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "xs array<float> | Input 'x' has no column",
                "x array<string> | takes float32[?, 4], but column 'x' is array<string>",
                "x float | takes float32[?, 4], but column 'x' is float",
                "x array<array<float>> | but column 'x' is array<array<float>>",
                "x map<int, float> | but column 'x' is map<int,float>",
                "x array<float>, X array<float> | 2 columns named 'x'",
                "x array<float>, OUTPUT int | Column 'output' already exists"
            })
    void aSchemaThatDoesNotFitIsRefused(String schema, String message) {
        assertRefused(stage("tensorflow", "times1", ""), schema, message);
    }

    @Test
    void fractionsNeverFeedAnIntegerInput() {
        ModelTransformer encoder =
                ModelTransformer.of(Corpus.tensorflow("transformer_encoder").model());
        assertRefused(encoder, "ids array<double>, mask array<boolean>", "takes int32");
    }

    @Test
    void anOutputWithoutRowsMustBeLeftOut() {
        ModelTransformer strings =
                ModelTransformer.of(Corpus.tensorflow("strings").model());
        String schema = "text array<string>, suffix string";
        assertRefused(strings, schema, "output 'joined' does not follow the batch axis");

        StructType result = strings.setOutput("bytes", "n").transformSchema(StructType.fromDDL(schema));

        assertThat(result.simpleString()).isEqualTo("struct<text:array<string>,suffix:string,n:array<int>>");
        assertRefused(strings.setVectorOutput("same", "v"), schema, "column 'v' cannot hold");
    }

    @Test
    void anInputWithADefaultNeedsNoColumn() {
        ModelTransformer stage =
                ModelTransformer.of(Corpus.tensorflow("default_inputs").model()).setOutput("y", "y");
        assertThat(stage.transformSchema(StructType.fromDDL("x float")).size()).isEqualTo(2);
    }

    @Test
    void wrongNamesAndSettingsAreRefusedWhenSet() {
        ModelTransformer stage = stage("torch", "times1", "");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> stage.setOutput("outptu", "y"))
                .withMessageContaining("'output'");
        assertThatIllegalArgumentException().isThrownBy(() -> stage.setInput("y", "x"));
        assertThatIllegalArgumentException().isThrownBy(() -> stage.setBatchSize(0));
        assertThatIllegalArgumentException().isThrownBy(() -> stage.setHandleNulls("skip"));
    }

    @Test
    void aModelThatCannotScoreRowsIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ModelTransformer.of(Corpus.path("serving/torch/times1")))
                .withMessageContaining("LoadOptions.withSample");
        assertThatIllegalArgumentException()
                .isThrownBy(
                        () -> ModelTransformer.of(Corpus.tensorflow("counter").model()))
                .withMessageContaining("changes the model's state");
        assertThatExceptionOfType(TenonException.class)
                .isThrownBy(() -> ModelTransformer.of(Corpus.path("refused/state_dict.pt")))
                .withMessageContainingAll("state_dict.pt", "torch.jit.save");
        assertRefused(ModelTransformer.of(Corpus.tensorflow("slow_loop").model()), "count long", "dynamic batch size");
    }

    private static void assertRefused(ModelTransformer stage, String schema, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> stage.transformSchema(StructType.fromDDL(schema)))
                .withMessageContaining(message);
    }
}
