package dev.tenon.torch.internal.run;

import dev.tenon.Backend.Arguments;
import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.StackWriter;
import dev.tenon.torch.internal.boxed.TorchType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jetbrains.annotations.Nullable;

/** Builds a function's stack from flat names. Immutable. */
final class FlatInputs {

    private final List<Parameter> parameters;
    private final List<TensorSpec> specs;
    /** Whether each parameter has one spec, of its own name. A pure tuple has several. */
    private final boolean oneToOne;

    FlatInputs(Program program) {

        parameters = program.parameters();
        specs = program.signature().inputs();
        oneToOne = parameters.stream()
                .map(Parameter::name)
                .toList()
                .equals(specs.stream().map(TensorSpec::name).toList());
    }

    /** @param fedTensors the inputs that stay native, by flat name */
    StackWriter write(Arguments arguments, List<Handle> state, Map<String, Handle> fedTensors) {
        StackWriter stack = new StackWriter(state.size() + parameters.size());
        for (Handle value : state) {
            stack.add(value);
        }
        Map<String, @Nullable Object> given = null;
        for (int i = 0; i < parameters.size(); i++) {
            Parameter parameter = parameters.get(i);
            Tensor tensor = oneToOne ? arguments.values()[i] : null;
            if (tensor != null && parameter.type().kind() == TorchType.Kind.TENSOR && tensor.dtype() != DType.STRING) {
                stack.add(tensor);
            } else if (parameter.type().kind() == TorchType.Kind.TENSOR && fedTensors.containsKey(parameter.name())) {
                stack.add(fedTensors.get(parameter.name()));
            } else {
                given = given == null ? byName(arguments, fedTensors) : given;
                Given part = Given.under(parameter.name(), given);
                stack.add(
                        part.isEmpty() && parameter.hasDefault()
                                ? parameter.defaultValue()
                                : part.as(parameter.type()));
            }
        }
        return stack;
    }

    /** With null for None. */
    private Map<String, @Nullable Object> byName(Arguments arguments, Map<String, Handle> fedTensors) {
        Map<String, @Nullable Object> given = new LinkedHashMap<>(arguments.nested());
        for (int i = 0; i < specs.size(); i++) {
            if (arguments.values()[i] != null) {
                given.put(specs.get(i).name(), arguments.values()[i]);
            }
        }
        given.putAll(fedTensors);
        arguments.none().forEach(name -> given.put(name, null));
        return given;
    }
}
