package dev.tenon.torch.internal.run;

import dev.tenon.Backend.Signature;
import dev.tenon.TensorSpec;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Value;
import dev.tenon.torch.internal.state.StateLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * One function of a model as a plain graph, whichever format it came from. It owns the graph and the state.
 *
 * @param graph takes the state and then the parameters
 * @param state the first inputs as they are in the file: a module, and the constants that the model updates
 * @param stateLayout what calls change in the state, so that they must run on a copy of it
 * @param results a name for each of the graph's outputs, which its items' flat names start with
 * @param check refuses inputs that the specs let through
 * @param usesAutograd whether the model computes gradients, so that it runs as saved and outside inference mode
 */
public record Program(
        Signature signature,
        Graph graph,
        List<Handle> state,
        StateLayout stateLayout,
        List<Parameter> parameters,
        List<String> results,
        Consumer<InputView> check,
        boolean usesAutograd)
        implements AutoCloseable {

    /** A function whose graph has one input and one output for each spec. */
    public static Program flat(
            String name,
            Graph graph,
            List<Handle> state,
            List<TensorSpec> inputs,
            List<TensorSpec> outputs,
            Consumer<InputView> check) {
        List<Value> values = graph.block().inputs();
        List<Parameter> parameters = new ArrayList<>();
        for (int i = 0; i < inputs.size(); i++) {
            parameters.add(new Parameter(
                    inputs.get(i).name(),
                    values.get(state.size() + i).type(),
                    inputs.get(i).optional(),
                    null));
        }
        Signature signature = new Signature(name, inputs, outputs, !state.isEmpty());
        List<String> results = outputs.stream().map(TensorSpec::name).toList();
        return new Program(
                signature,
                graph,
                List.copyOf(state),
                StateLayout.of(state, state, List.of()),
                parameters,
                results,
                check,
                false);
    }

    @Override
    public void close() {
        graph.close();
        state.forEach(Handle::close);
    }
}
