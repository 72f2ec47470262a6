package dev.tenon.executor.plan;

import dev.tenon.executor.graph.Buffer;
import dev.tenon.executor.graph.Node;
import dev.tenon.executor.graph.OperatorGraph;
import dev.tenon.executor.graph.View;
import dev.tenon.executor.memory.Memory;
import java.util.ArrayList;
import java.util.List;

/** Places each buffer at the lowest offset that is free from its node to its last reader. */
final class ArenaLayout {
    private ArenaLayout() {}

    /** Sets the location of every node's outputs, and returns the arena's size in bytes. */
    static long assignLocations(OperatorGraph graph) {
        List<Node> nodes = graph.nodes();
        int[] lastRead = new int[graph.bufferCount()];
        for (int i = 0; i <= nodes.size(); i++) {
            for (View read : i < nodes.size() ? nodes.get(i).listReads() : graph.outputs()) {
                if (!read.buffer().isWeight()) {
                    lastRead[read.buffer().id()] = i;
                }
            }
        }
        List<Buffer> liveByLocation = new ArrayList<>();
        long arenaBytes = 0;
        for (int i = 0; i < nodes.size(); i++) {
            int current = i;
            liveByLocation.removeIf(buffer -> lastRead[buffer.id()] < current);
            for (Buffer output : nodes.get(i).outputs()) {
                long location = 0;
                int index = 0;
                while (index < liveByLocation.size()
                        && location + output.byteCount()
                                > liveByLocation.get(index).location()) {
                    location = getEnd(liveByLocation.get(index++));
                }
                output.setLocation(location);
                liveByLocation.add(index, output);
                arenaBytes = Math.max(arenaBytes, getEnd(output));
            }
        }
        return arenaBytes;
    }

    private static long getEnd(Buffer buffer) {
        return Memory.alignUp(buffer.location() + buffer.byteCount(), Memory.ALIGNMENT);
    }
}
