package dev.tenon.torch.internal.lowering;

import static dev.tenon.executor.expression.Operation.ADD;
import static dev.tenon.executor.expression.Operation.MULTIPLY;
import static dev.tenon.executor.expression.Operation.SIGMOID;
import static dev.tenon.executor.expression.Operation.SUBTRACT;
import static dev.tenon.executor.expression.Operation.TANH;
import static dev.tenon.executor.graph.UnsupportedGraphException.require;

import dev.tenon.DType;
import dev.tenon.executor.graph.GraphBuilder;
import dev.tenon.executor.graph.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** LSTMs and GRUs, unrolled. The inputs of all steps go through one product, and each step's state through another. */
final class RecurrentRules {
    /** Over all layers and directions. A plan grows with this number, and each length of sequence has its own. */
    private static final int MAX_STEP_COUNT = 1024;

    private final GraphBuilder graph;
    private final boolean isLstm;
    private final boolean hasBiases;
    private final List<Value> parameters;
    /** The hidden state, then an LSTM's cell state: for each, one for each layer and direction. */
    private final List<Value> initialStates;

    private RecurrentRules(Call call) {
        graph = call.graph();
        isLstm = call.schema().name().equals("aten::lstm");
        hasBiases = call.isTrue("has_biases");
        parameters = toValues(call.getTensors("params"));
        initialStates = isLstm ? toValues(call.getTensors("hx")) : List.of(call.getValue("hx"));
    }

    static void addTo(Rules rules) {
        rules.add("lstm gru", call -> new RecurrentRules(call).unroll(call));
    }

    private Rules.Results unroll(Call call) {
        require(!call.isTrue("train") && call.has("batch_first"), "a recurrent layer in eval mode on a padded batch");
        int directionCount = call.isTrue("bidirectional") ? 2 : 1;
        int cellCount = call.getInt("num_layers") * directionCount;
        int timeAxis = call.isTrue("batch_first") ? 1 : 0;
        Value sequence = call.self();
        require(
                sequence.rank() == 3 && cellCount > 0 && parameters.size() == cellCount * (hasBiases ? 4 : 2),
                "a recurrent layer without projections");
        int stepCount = sequence.size(timeAxis);
        require(stepCount > 0 && stepCount <= MAX_STEP_COUNT / cellCount, "a shorter sequence");
        int[] stateShape = {
            cellCount, sequence.size(1 - timeAxis), parameters.get(1).size(-1)
        };
        require(
                initialStates.size() == (isLstm ? 2 : 1)
                        && initialStates.stream()
                                .allMatch(state ->
                                        state.dtype() == DType.FLOAT32 && Arrays.equals(state.shape(), stateShape)),
                "a float32 state for each layer, direction and row");

        List<List<Value>> finalStates = new ArrayList<>();
        while (finalStates.size() < cellCount) {
            List<Value> directions = new ArrayList<>();
            for (int direction = 0; direction < directionCount; direction++) {
                Value[] outputs = new Value[stepCount];
                finalStates.add(runCell(finalStates.size(), sequence, timeAxis, direction == 1, outputs));
                directions.add(graph.stack(List.of(outputs), timeAxis));
            }
            sequence = graph.concatenate(directions, 2);
        }
        List<Value> results = new ArrayList<>(List.of(sequence));
        for (int kind = 0; kind < initialStates.size(); kind++) {
            int index = kind;
            results.add(graph.stack(
                    finalStates.stream().map(states -> states.get(index)).toList(), 0));
        }
        return new Rules.Results(results);
    }

    /** Fills {@code outputs} with the hidden state of each step, and returns the last states. */
    private List<Value> runCell(int cell, Value sequence, int timeAxis, boolean reversed, Value[] outputs) {
        Value inputGates = graph.store(applyWeights(cell, 0, sequence));
        List<Value> states = initialStates.stream()
                .map(state -> graph.select(state, 0, cell))
                .toList();
        for (int i = 0; i < outputs.length; i++) {
            int step = reversed ? outputs.length - 1 - i : i;
            Value fromInput = graph.select(inputGates, timeAxis, step);
            Value fromState = applyWeights(cell, 1, states.getFirst());
            int[] gateShape = {
                states.getFirst().size(0), (isLstm ? 4 : 3) * states.getFirst().size(1)
            };
            require(
                    Arrays.equals(fromInput.shape(), gateShape) && Arrays.equals(fromState.shape(), gateShape),
                    "weights for each gate");
            states = isLstm
                    ? stepLstm(graph.store(graph.map(ADD, fromState, fromInput)), states.getLast())
                    : List.of(stepGru(fromInput, graph.store(fromState), states.getFirst()));
            outputs[step] = states.getFirst();
        }
        return states;
    }

    /** The gates are input, forget, candidate and output. */
    private List<Value> stepLstm(Value gates, Value cell) {
        Value kept = graph.map(MULTIPLY, graph.map(SIGMOID, selectGate(gates, 1)), cell);
        Value added =
                graph.map(MULTIPLY, graph.map(SIGMOID, selectGate(gates, 0)), graph.map(TANH, selectGate(gates, 2)));
        Value nextCell = graph.store(graph.map(ADD, kept, added));
        Value hidden = graph.map(MULTIPLY, graph.map(SIGMOID, selectGate(gates, 3)), graph.map(TANH, nextCell));
        return List.of(graph.store(hidden), nextCell);
    }

    /** The gates are reset, update and candidate. */
    private Value stepGru(Value fromInput, Value fromState, Value hidden) {
        Value reset = graph.map(SIGMOID, graph.map(ADD, selectGate(fromInput, 0), selectGate(fromState, 0)));
        Value update = graph.map(SIGMOID, graph.map(ADD, selectGate(fromInput, 1), selectGate(fromState, 1)));
        Value recalled = graph.map(MULTIPLY, reset, selectGate(fromState, 2));
        Value candidate = graph.store(graph.map(TANH, graph.map(ADD, selectGate(fromInput, 2), recalled)));
        Value retained = graph.map(MULTIPLY, graph.map(SUBTRACT, hidden, candidate), update);
        return graph.store(graph.map(ADD, retained, candidate));
    }

    /** @param source 0 for the input's weights, 1 for the hidden state's */
    private Value applyWeights(int cell, int source, Value input) {
        int first = cell * (hasBiases ? 4 : 2) + source;
        return ProductRules.applyLinear(
                graph, input, parameters.get(first), hasBiases ? parameters.get(first + 2) : null);
    }

    private Value selectGate(Value gates, int index) {
        int width = gates.size(1) / (isLstm ? 4 : 3);
        return graph.slice(gates, 1, index * width, width, 1);
    }

    private List<Value> toValues(List<TracedTensor> tensors) {
        return tensors.stream().map(tensor -> tensor.toValue(graph)).toList();
    }
}
