package dev.tenon.torch.internal.archive;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jetbrains.annotations.Nullable;

/**
 * What Tenon needs of {@code models/model.json}, under the names that it has there.
 *
 * @param rangeConstraints the bounds of dynamic sizes, by a symbol or an expression such as {@code 2*s0}
 * @param guardsCode Python conditions on the inputs' sizes, outside which the graph is not the model
 */
public record ProgramFile(
        GraphModule graphModule,
        Map<String, Range> rangeConstraints,
        Version schemaVersion,
        @Nullable String torchVersion,
        @Nullable List<String> guardsCode) {

    /** A new major version breaks readers; a new minor one only adds. */
    public record Version(int major, int minor) {}

    /** Inclusive bounds; null where there is none. */
    public record Range(@Nullable Double minVal, @Nullable Double maxVal) {}

    /** The graph and how it is called. */
    public record GraphModule(
            FxGraph graph,
            Roles signature,
            List<Call> moduleCallGraph,
            @Nullable Map<String, NamedTuple> treespecNamedtupleFields) {
        public GraphModule {
            moduleCallGraph = List.copyOf(moduleCallGraph);
            if (graph.inputs().size() != signature.inputSpecs().size()
                    || graph.outputs().size() != signature.outputSpecs().size()) {
                throw Refusals.corrupt("the signature doesn't fit the graph");
            }
        }
    }

    /** One role for each of the graph's inputs and outputs. */
    public record Roles(List<Role> inputSpecs, List<Role> outputSpecs) {
        public Roles {
            inputSpecs = List.copyOf(inputSpecs);
            outputSpecs = List.copyOf(outputSpecs);
        }
    }

    /**
     * What an input or output of the graph is.
     *
     * @param kind such as {@code user_input}, {@code parameter} or {@code buffer_mutation}
     * @param target the name of the weight that it reads or replaces; otherwise empty
     */
    public record Role(String kind, String target) {
        /** Whether the caller gives or gets it. */
        public boolean isUsers() {
            return kind.equals("user_input") || kind.equals("constant_input") || kind.equals("user_output");
        }

        public boolean isWeight() {
            return kind.equals("parameter") || kind.equals("buffer") || kind.equals("tensor_constant");
        }

        public boolean isNewWeight() {
            return kind.equals("buffer_mutation") || kind.equals("parameter_mutation");
        }
    }

    /** A module of the model. The root's name is empty. */
    public record Call(@Nullable String fqn, @Nullable Structure signature) {}

    /** How the flat inputs and outputs nest, as two pytree specs. */
    public record Structure(
            String inSpec, String outSpec, @Nullable List<String> forwardArgNames) {
        public Structure {
            Objects.requireNonNull(inSpec);
            Objects.requireNonNull(outSpec);
            forwardArgNames = forwardArgNames == null ? null : List.copyOf(forwardArgNames);
        }
    }

    /** A NamedTuple class. */
    public record NamedTuple(List<String> fieldNames) {
        public NamedTuple {
            fieldNames = List.copyOf(fieldNames);
        }
    }

    public ProgramFile {
        Objects.requireNonNull(graphModule);
        Objects.requireNonNull(schemaVersion);
        rangeConstraints = ExportJson.complete(rangeConstraints);
        guardsCode = guardsCode == null ? null : List.copyOf(guardsCode);
    }

    public FxGraph graph() {
        return graphModule.graph();
    }

    public List<Role> inputRoles() {
        return graphModule.signature().inputSpecs();
    }

    public List<Role> outputRoles() {
        return graphModule.signature().outputSpecs();
    }
}
