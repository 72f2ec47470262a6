package dev.tenon.tensorflow.internal.model;

import dev.tenon.Tensor;
import java.util.List;
import java.util.Map;

/**
 * What a file asks for.
 *
 * @param unsupported the entries that can't run, each with the reason
 * @param setUp what a new session must run, in order, before any entry
 */
record SavedGraph(GraphIndex graph, List<Entry> entries, Map<Entry, String> unsupported, List<Step> setUp) {
    /** The entries whose nodes are in the graph. */
    List<Entry> runnableEntries() {
        return entries.stream().filter(entry -> !unsupported.containsKey(entry)).toList();
    }

    /**
     * One run of a session.
     *
     * @param failure how an error message starts if it fails
     */
    record Step(String failure, Map<String, Tensor> feeds, String target) {}
}
