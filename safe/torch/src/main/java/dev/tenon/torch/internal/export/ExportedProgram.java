package dev.tenon.torch.internal.export;

import dev.tenon.TensorSpec;
import dev.tenon.support.Names;
import dev.tenon.torch.internal.archive.ArchivedProgram;
import dev.tenon.torch.internal.archive.CallingConvention;
import dev.tenon.torch.internal.archive.CallingConvention.Port;
import dev.tenon.torch.internal.archive.ExportArchive;
import dev.tenon.torch.internal.archive.FxGraph;
import dev.tenon.torch.internal.archive.Operand;
import dev.tenon.torch.internal.archive.ProgramFile;
import dev.tenon.torch.internal.archive.ProgramFile.Role;
import dev.tenon.torch.internal.archive.Refusals;
import dev.tenon.torch.internal.archive.StoredTensor;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Value;
import dev.tenon.torch.internal.run.Program;
import dev.tenon.torch.internal.state.StateFlow;
import dev.tenon.torch.internal.state.WrittenConstants;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns an export into a program. Weights become constants, except those that the model writes: they are its state. */
public final class ExportedProgram {
    private final ArchivedProgram archived;
    private final ProgramFile file;
    private final FxGraph source;
    private final Graph graph;
    private final Builder builder;
    private final Scope scope;
    private final List<Handle> state = new ArrayList<>();
    private final Map<StoredTensor, Value> weights = new HashMap<>();

    private ExportedProgram(ArchivedProgram archived, FxGraph source, Graph graph) {
        this.archived = archived;
        this.file = archived.file();
        this.source = source;
        this.graph = graph;
        this.builder = Builder.atEndOf(graph.block());
        this.scope = new Scope(source, builder, false);
    }

    /** One program for each that the archive holds. */
    public static List<Program> read(Path file) {
        List<Program> programs = new ArrayList<>();
        try (ExportArchive archive = ExportArchive.open(file)) {
            Targets.requireKnown(archive.getPrograms().stream()
                    .flatMap(archived -> archived.file().graph().allNodes()));
            archive.getPrograms().forEach(archived -> programs.add(read(archive, archived)));
            archive.verifyUnusedWeights();
            return programs;
        } catch (Throwable e) {
            programs.forEach(Program::close);
            throw e;
        }
    }

    private static Program read(ExportArchive archive, ArchivedProgram archived) {
        FxGraph source = EvalMode.apply(archived.file().graph());
        ExportedProgram translation = new ExportedProgram(archived, source, Graph.create());
        try (Handles temporary = new Handles()) {
            return translation.translate(new Weights(archive, temporary));
        } catch (RuntimeException | Error e) {
            translation.state.forEach(Handle::close);
            translation.graph.close();
            throw e;
        }
    }

    private Program translate(Weights stored) {
        CallingConvention convention = archived.convention();
        defineWeights(stored);
        stored.readPending();
        for (Port input : convention.inputs()) {
            Value value = graph.block().addInput(typeOf(input.spec()));
            if (input.operand() instanceof Operand.Ref) {
                scope.define(input.operand(), value);
            }
        }
        scope.translateNodes();
        storeNewWeights();
        convention.outputs().forEach(output -> graph.block().addOutput(scope.value(output.operand())));
        WrittenConstants written = new WrittenConstants();
        written.addAll(new StateFlow(graph, false).written());
        state.addAll(written.liftToInputs(graph, 0));
        return Program.flat(
                archived.functionName(),
                graph,
                state,
                convention.inputs().stream().map(Port::spec).toList(),
                convention.outputs().stream().map(Port::spec).toList(),
                convention.rules()::check);
    }

    private void defineWeights(Weights stored) {
        Set<String> used = Stream.concat(
                        source.outputs().stream(), source.nodes().stream().flatMap(node -> node.arguments().stream()))
                .flatMap(Operand::names)
                .collect(Collectors.toSet());
        Set<String> updated = file.outputRoles().stream()
                .filter(Role::isNewWeight)
                .map(Role::target)
                .collect(Collectors.toSet());
        for (int i = 0; i < source.inputs().size(); i++) {
            Role role = file.inputRoles().get(i);
            Operand input = source.inputs().get(i);
            if (!role.isUsers() && !role.isWeight()) {
                throw Refusals.unsupported(
                        "it has an input of the kind " + Names.quote(role.kind()) + ", which needs Python");
            }
            if (role.isWeight()
                    && (updated.contains(role.target()) || input.names().anyMatch(used::contains))) {
                scope.define(
                        input,
                        weights.computeIfAbsent(
                                archived.getWeight(role), weight -> builder.constant(stored.load(weight))));
            }
        }
    }

    /**
     * A decomposed graph writes to nothing, and returns what its weights are to hold next. It does the same for the
     * caller's tensors, but those are values, so their new contents are dropped.
     */
    private void storeNewWeights() {
        for (int i = 0; i < source.outputs().size(); i++) {
            Role role = file.outputRoles().get(i);
            if (role.isNewWeight()) {
                Value weight = weights.get(archived.getWeight(role));
                if (weight == null) {
                    throw Refusals.corrupt("it updates " + Names.quote(role.target()) + ", which is not an input");
                }
                builder.call(
                        "aten::copy_", weight, scope.tensor(source.outputs().get(i)));
            } else if (!role.isUsers() && !role.kind().equals("user_input_mutation")) {
                throw Refusals.unsupported(
                        "it has a result of the kind " + Names.quote(role.kind()) + "; export the forward pass alone");
            }
        }
    }

    private static TorchType typeOf(TensorSpec spec) {
        TorchType type = spec.kind() == TensorSpec.Kind.TENSOR
                ? TorchType.TENSOR
                : switch (Objects.requireNonNull(spec.dtype())) {
                    case INT64 -> TorchType.INT;
                    case FLOAT64 -> TorchType.FLOAT;
                    case BOOL -> TorchType.BOOL;
                    default -> TorchType.STRING;
                };
        return spec.optional() ? TorchType.optionalOf(type) : type;
    }
}
