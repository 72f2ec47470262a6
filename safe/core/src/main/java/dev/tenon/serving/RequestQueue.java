package dev.tenon.serving;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;

/** Waiting requests, in one line for each layout. The lines alternate, so none starves. Not thread-safe. */
final class RequestQueue {
    private final SequencedMap<Object, Set<Request>> lines = new LinkedHashMap<>();
    private int size;

    int size() {
        return size;
    }

    void add(Request request) {
        lines.computeIfAbsent(request.layout, layout -> new LinkedHashSet<>()).add(request);
        size++;
    }

    void remove(Request request) {
        Set<Request> line = lines.get(request.layout);
        if (line != null && line.remove(request)) {
            size--;
            if (line.isEmpty()) {
                lines.remove(request.layout);
            }
        }
    }

    /** Takes the next batch from a queue that isn't empty. A request without rows goes by itself. */
    List<Request> take(int maxRows) {
        Map.Entry<Object, Set<Request>> first = lines.pollFirstEntry();
        Set<Request> line = first.getValue();
        List<Request> batch = new ArrayList<>();
        long room = maxRows;
        for (Iterator<Request> waiting = line.iterator(); waiting.hasNext() && room > 0; ) {
            Request request = waiting.next();
            long needed = request.rowCount == 0 ? maxRows : request.rowCount;
            if (needed > room && !batch.isEmpty()) {
                break;
            }
            waiting.remove();
            batch.add(request);
            room -= needed;
        }
        if (!line.isEmpty()) {
            lines.put(first.getKey(), line);
        }
        size -= batch.size();
        return batch;
    }
}
