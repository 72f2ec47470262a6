package dev.tenon.executor.plan;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.executor.graph.Node;
import dev.tenon.executor.graph.Operator;
import dev.tenon.executor.graph.OperatorGraph;
import dev.tenon.executor.graph.Shapes;
import dev.tenon.executor.graph.UnsupportedGraphException;
import dev.tenon.executor.graph.View;
import dev.tenon.executor.graph.WeightStore;
import dev.tenon.executor.kernel.Cpu;
import dev.tenon.executor.memory.Memory;
import dev.tenon.executor.step.Frame;
import dev.tenon.executor.step.RowDemand;
import dev.tenon.executor.step.Step;
import dev.tenon.executor.step.ThreadState;
import dev.tenon.executor.step.WeightMagnitudes;
import dev.tenon.executor.thread.ThreadTeam;
import dev.tenon.pass.Pass;
import dev.tenon.pass.PassPipeline;
import dev.tenon.pass.PassReport;
import dev.tenon.scheduler.CoreShare;
import dev.tenon.support.Host;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** The steps and the memory layout for calls with one set of shapes. Immutable, and shared by concurrent calls. */
public final class ExecutionPlan {
    /** The tile kernels may read this far beyond the last buffer. */
    private static final int ARENA_SLACK_BYTES = 256;

    private static final long FOREIGN_CYCLES_PER_ELEMENT = 4;
    private static final long FOREIGN_CYCLES_PER_CALL = 15_000;
    private static final long NEGLIGIBLE_CYCLES = 300_000;

    private final OperatorGraph graph;
    private final List<String> rewrites;
    private final Step[] steps;
    private final long arenaBytes;
    private final long sharedBytes;
    private final long scratchBytes;
    private final long heapBytes;

    /**
     * Runs the passes on {@code recorded}, and prepares its steps.
     *
     * @throws UnsupportedGraphException if the runtime's own operators would take much of the time
     */
    public ExecutionPlan(OperatorGraph recorded, WeightStore weights, boolean int8, Variation variation) {
        OperatorGraph pruned = recorded.withNodes(DeadNodes.findAncestors(recorded.nodes(), recorded.outputs()));
        requireLittleForeignWork(pruned);
        requireFiniteFilters(pruned, weights);
        List<Pass<OperatorGraph>> passes = new ArrayList<>(
                List.of(new FuseEpilogues(), new SkipUnusedRows(weights), new ChooseWinograd(weights, variation)));
        if (int8) {
            passes.add(new QuantizeLinears(weights));
        }
        // Pairs round by the batch's size, and quantization would amplify that difference.
        if (!int8 && variation != Variation.PLAIN_PRODUCTS) {
            passes.add(new PairProducts(weights));
        }
        PassReport<OperatorGraph> report = new PassPipeline<>(passes).run(pruned);
        graph = report.graph();
        rewrites = report.describe();
        arenaBytes = ArenaLayout.assignLocations(graph) + ARENA_SLACK_BYTES;
        retainUnpackedWeights(graph, weights);
        steps = new Step[graph.nodes().size()];
        long shared = 0;
        long scratch = 0;
        long heap = 0;
        for (int i = 0; i < steps.length; i++) {
            steps[i] = Step.create(graph.nodes().get(i), weights);
            shared = Math.max(shared, steps[i].getSharedBytes());
            scratch = Math.max(scratch, steps[i].getScratchBytes());
            heap += steps[i].estimateHeapBytes();
        }
        sharedBytes = Memory.alignUp(shared, Memory.ALIGNMENT);
        scratchBytes = Memory.alignUp(scratch, Memory.ALIGNMENT);
        heapBytes = heap;
    }

    /** A line for each pass that changed the graph. */
    public List<String> rewrites() {
        return rewrites;
    }

    /** Whether another plan of the same graph computes each layer in the same way. */
    public boolean hasSameAlgorithms(ExecutionPlan other) {
        return listAlgorithms().equals(other.listAlgorithms());
    }

    private List<Operator> listAlgorithms() {
        return graph.nodes().stream()
                .map(Node::operator)
                .filter(operator -> operator instanceof Operator.Winograd || operator instanceof Operator.Linear)
                .toList();
    }

    public long estimateHeapBytes() {
        return heapBytes;
    }

    /**
     * Runs on inputs of the planned dtypes and shapes, and checks {@code isCancelled} before each step.
     *
     * @throws dev.tenon.executor.step.RejectedInputException if the runtime must repeat the call
     */
    public List<Tensor> run(List<Tensor> inputs, Workspace workspace, int threadCount, BooleanSupplier isCancelled) {
        // A count other than the scheduler's is the caller's own choice, and stays.
        CoreShare share =
                CoreShare.findCurrent() instanceof CoreShare own && own.getThreadCount() == threadCount ? own : null;
        ThreadState[] threads =
                new ThreadState[share == null ? threadCount : Math.min(share.getMaxThreadCount(), Host.CORES)];
        long arena = workspace.reserve(arenaBytes + sharedBytes + threads.length * scratchBytes);
        for (int i = 0; i < threads.length; i++) {
            threads[i] =
                    new ThreadState(workspace.getArguments(i), arena + arenaBytes + sharedBytes + i * scratchBytes);
        }
        try (ThreadTeam team = new ThreadTeam(threadCount)) {
            Frame frame = new Frame(arena, arena + arenaBytes, inputs, threads, team);
            for (int i = 0; i < steps.length; i++) {
                if (isCancelled.getAsBoolean()) {
                    throw new TenonException(ErrorCode.CANCELLED, "the call was cancelled");
                }
                if (i == graph.maskNodeCount()) {
                    findUnusedRows(frame, arena);
                }
                if (share != null) {
                    team.resize(share.updateThreadCount());
                }
                steps[i].run(frame);
            }
        }
        List<Tensor> outputs = new ArrayList<>(graph.outputs().size());
        for (View output : graph.outputs()) {
            outputs.add(Memory.read(
                    output.locate(arena), output.dtype(), Shapes.toLongs(output.shape()), output.elementCount()));
        }
        return outputs;
    }

    private void findUnusedRows(Frame frame, long arena) {
        RowDemand demand = new RowDemand(arena, graph.bufferCount());
        graph.outputs().forEach(demand::require);
        for (int i = steps.length - 1; i >= graph.maskNodeCount(); i--) {
            steps[i].propagateDemand(demand);
        }
        if (demand.isValid()) {
            frame.setDemand(demand);
        }
    }

    /** Calls read every weight where it is, except those of layers, of which they read a packed form. */
    private static void retainUnpackedWeights(OperatorGraph graph, WeightStore weights) {
        List<View> views = new ArrayList<>(graph.outputs());
        for (Node node : graph.nodes()) {
            List<View> reads = new ArrayList<>(node.listReads());
            switch (node.operator()) {
                case Operator.Linear _, Operator.Convolution _, Operator.Winograd _ -> reads.remove(1);
                default -> {}
            }
            views.addAll(reads);
        }
        views.stream().filter(view -> view.buffer().isWeight()).forEach(weights::retain);
    }

    /** Convolutions leave out the padding, whose product with an infinite weight would be NaN. */
    private static void requireFiniteFilters(OperatorGraph graph, WeightStore weights) {
        for (Node node : graph.nodes()) {
            if (node.operator() instanceof Operator.Convolution) {
                double largest = WeightMagnitudes.findLargest(node.input(1).buffer(), weights);
                UnsupportedGraphException.require(Double.isFinite(largest), "finite convolution weights");
            }
        }
    }

    /** A foreign operator copies its operands twice, and runs on one thread. */
    private static void requireLittleForeignWork(OperatorGraph graph) {
        long foreignCycles = 0;
        long productCycles = 0;
        for (Node node : graph.nodes()) {
            productCycles += node.countMultiplyAdds() / (2L * Cpu.LANE_COUNT);
            if (node.operator() instanceof Operator.Foreign) {
                long elementCount =
                        node.inputs().stream().mapToLong(View::elementCount).sum()
                                + node.outputs().stream()
                                        .mapToLong(output -> output.elementCount())
                                        .sum();
                foreignCycles += FOREIGN_CYCLES_PER_CALL + elementCount * FOREIGN_CYCLES_PER_ELEMENT;
            }
        }
        UnsupportedGraphException.require(
                foreignCycles <= NEGLIGIBLE_CYCLES + productCycles / 8,
                "a graph whose time is mostly in operators that it covers");
    }
}
