package dev.tenon.pass;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PassPipelineTest {
    private final Properties originalProperties =
            (Properties) System.getProperties().clone();
    private final PassPipeline<String> pipeline =
            new PassPipeline<>(List.of(new Remove("a"), new Remove("z"), new Remove("b"), new Remove("a")));

    private record Remove(String name) implements Pass<String> {
        @Override
        public PassResult<String> apply(String graph) {
            String result = graph.replaceFirst(name, "");
            return new PassResult<>(result, graph.length() - result.length());
        }
    }

    @AfterEach
    void restoreProperties() {
        System.setProperties(originalProperties);
    }

    @Test
    void reportsThePassesThatChangedTheGraph() {
        PassReport<String> report = pipeline.run("abca");

        assertThat(report.graph()).isEqualTo("c");
        assertThat(report.describe()).containsExactly("a: 2", "b: 1");
        assertThat(report.wasApplied(Remove.class)).isTrue();
        assertThat(pipeline.without(Remove.class).run("abca").rewrites()).isEmpty();
    }

    @Test
    void thePropertySwitchesPassesOffByName() {
        System.setProperty(PassPipeline.DISABLED_PROPERTY, "z, a");

        assertThat(pipeline.run("abca").graph()).isEqualTo("aca");
    }

    @Test
    void aPassThatThrowsFallsBackOnlyOutsideStrictMode() {
        PassPipeline<String> broken = new PassPipeline<>(List.of(new Remove("(")));

        System.setProperty(PassPipeline.STRICT_PROPERTY, "false");
        assertThat(PassPipeline.runWithFallback(() -> broken.run("a").graph(), reason -> reason))
                .startsWith("the pass '(' failed");
        System.setProperty(PassPipeline.STRICT_PROPERTY, "true");
        assertThatThrownBy(
                        () -> PassPipeline.runWithFallback(() -> broken.run("a").graph(), reason -> reason))
                .isInstanceOf(PassException.class);
    }
}
