package dev.tenon.torch.internal.script;

import dev.tenon.Backend.Signature;
import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.TensorSpec;
import dev.tenon.raw.torch.Jit;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.boxed.Schema;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.rewrite.BatchAxisChecks;
import dev.tenon.torch.internal.run.GraphStatistics;
import dev.tenon.torch.internal.run.Parameter;
import dev.tenon.torch.internal.run.Program;
import dev.tenon.torch.internal.run.Specs;
import dev.tenon.torch.internal.state.StateLayout;
import dev.tenon.torch.internal.vision.DetectorCaches;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Reads a TorchScript archive into one program for each of its methods. */
public final class ScriptModule {
    private static final String RESULT = "output";

    private ScriptModule() {}

    /** @param freeze whether attributes that nothing changes become constants */
    public static List<Program> read(Path file, boolean freeze, GraphStatistics statistics) {
        ModuleLoader loader = new ModuleLoader(file);
        // Only the code says whether gradients are needed, and autograd can't use weights loaded in inference mode.
        return read(loader, false, freeze, statistics)
                .or(() -> read(loader, true, false, statistics))
                .orElseThrow();
    }

    /** Empty if the code computes gradients and {@code withAutograd} is false. */
    private static Optional<List<Program>> read(
            ModuleLoader loader, boolean withAutograd, boolean freeze, GraphStatistics statistics) {
        List<Graph> graphs = new ArrayList<>();
        List<List<Handle>> states = new ArrayList<>();
        try (Handles scratch = new Handles()) {
            Handle module = scratch.add(loader.load(withAutograd));
            List<Jit.Method> methods = methodsOf(module);
            methods.forEach(method -> graphs.add(Hooks.graphOf(module, method)));
            Freezer.inlineEverything(module, graphs);
            if (!withAutograd
                    && graphs.stream()
                            .anyMatch(graph ->
                                    !graph.nodes("aten::grad", "aten::backward").isEmpty())) {
                graphs.forEach(Graph::close);
                return Optional.empty();
            }
            for (int i = 0; i < methods.size(); i++) {
                Devices.remap(graphs.get(i));
                EvalMode.apply(graphs.get(i), methods.get(i));
                BatchAxisChecks.restore(graphs.get(i));
                DetectorCaches.localize(graphs.get(i));
            }
            Freezer.Changes changes =
                    Freezer.prepare(module, graphs, freeze, statistics, loader::requireKnownOperators, scratch);
            List<Handle> written = new ArrayList<>(changes.written());
            for (Graph graph : graphs) {
                // Even a frozen graph needs its module: the tracebacks of its nodes point into the module's code.
                List<Handle> state = new ArrayList<>(List.of(Handle.of(module)));
                states.add(state);
                state.addAll(changes.constants().liftToInputs(graph, 1));
                written.addAll(state.subList(1, state.size()));
            }
            StateLayout layout =
                    StateLayout.of(states.stream().flatMap(List::stream).toList(), written, changes.assigned());
            return Optional.of(IntStream.range(0, methods.size())
                    .mapToObj(i -> createProgram(
                            module,
                            methods.get(i),
                            graphs.get(i),
                            changes.changesState().get(i),
                            states.get(i),
                            layout,
                            withAutograd))
                    .toList());
        } catch (Throwable e) {
            graphs.forEach(Graph::close);
            states.forEach(state -> state.forEach(Handle::close));
            throw e;
        }
    }

    /** The archive doesn't say which were exported, so this goes by Python's convention for what is private. */
    private static List<Jit.Method> methodsOf(Handle module) {
        List<Jit.Method> methods = functionsOf(module, Jit.METHODS).stream()
                .filter(method -> !method.name().startsWith("_"))
                .toList();
        if (methods.isEmpty()) {
            throw new TenonException(
                    ErrorCode.UNSUPPORTED_FORMAT,
                    "its module has no method to run; give it a forward, or mark one with @torch.jit.export");
        }
        return methods;
    }

    static List<Jit.Method> functionsOf(Handle module, int list) {
        List<Jit.Method> functions = new ArrayList<>();
        for (Jit.Method next; (next = Jit.functionOf(module.address(), list, functions.size())) != null; ) {
            functions.add(next);
        }
        return functions;
    }

    private static Program createProgram(
            Handle module,
            Jit.Method method,
            Graph graph,
            boolean changesState,
            List<Handle> state,
            StateLayout layout,
            boolean usesAutograd) {
        Schema schema = Schema.of(method.getSchema());
        List<Parameter> parameters = schema.arguments().stream()
                .skip(1)
                .map(given -> new Parameter(given.name(), given.type(), given.hasDefault(), given.defaultValue()))
                .toList();
        List<TensorSpec> inputs = parameters.stream()
                .flatMap(parameter -> Specs.of(parameter.name(), parameter.type(), parameter.hasDefault()).stream())
                .toList();
        List<TensorSpec> outputs = Specs.of(RESULT, Hooks.resultOf(module, method), false);
        return new Program(
                new Signature(method.name(), inputs, outputs, changesState),
                graph,
                List.copyOf(state),
                layout,
                parameters,
                List.of(RESULT),
                _ -> {},
                usesAutograd);
    }
}
