package dev.tenon.tensorflow.internal.model;

import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.tenon.ErrorCode;
import dev.tenon.LoadOptions;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.support.Names;
import dev.tenon.tensorflow.internal.Endpoint;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.AssetFileDef;
import org.tensorflow.proto.CollectionDef;
import org.tensorflow.proto.MetaGraphDef;
import org.tensorflow.proto.SaverDef;
import org.tensorflow.proto.SignatureDef;

/** Finds a SavedModel's signatures, and how its variables are restored and its tables filled. */
final class SavedModelReader {
    private static final String INIT_SIGNATURE = "__saved_model_init_op";

    private final Path directory;
    private final GraphFile file;
    private final MetaGraphDef meta;
    private final GraphIndex graph;

    SavedModelReader(Path directory, GraphFile file, List<String> tags) {
        this.directory = directory.toAbsolutePath();
        this.file = file;
        MetaGraphDef found = metaGraph(file, tags);
        boolean lacksSaver = found.getSaverDef().getRestoreOpName().isEmpty()
                && !found.hasObjectGraphDef()
                && Files.exists(directory.resolve("variables/variables.index"));
        try {
            this.meta = lacksSaver ? DefaultSaver.addTo(found) : found;
        } catch (IllegalArgumentException e) {
            throw file.corrupt(String.valueOf(e.getMessage()));
        }
        this.graph = new GraphIndex(meta.getGraphDef());
    }

    static Path graphPath(Path directory) {
        Path binary = directory.resolve("saved_model.pb");
        return Files.exists(binary) ? binary : directory.resolve("saved_model.pbtxt");
    }

    static MetaGraphDef metaGraph(GraphFile file, List<String> tags) {
        List<MetaGraphDef> graphs = file.savedModel().getMetaGraphsList();
        if (graphs.isEmpty()) {
            throw file.corrupt("it holds no graph");
        }
        return graphs.stream()
                .filter(graph ->
                        Set.copyOf(graph.getMetaInfoDef().getTagsList()).equals(Set.copyOf(tags)))
                .findFirst()
                // Under the default tags: the only graph, as in Python, or the untagged one of a TF1 Hub module.
                .or(() -> graphs.stream()
                        .filter(_ -> tags.equals(LoadOptions.defaults().tags()))
                        .filter(graph ->
                                graphs.size() == 1 || graph.getMetaInfoDef().getTagsCount() == 0)
                        .findFirst())
                .orElseThrow(() -> new IllegalArgumentException("no graph has the tags " + Names.list(tags)
                        + "; pass one of these to withTags: "
                        + graphs.stream()
                                .map(graph -> Names.list(graph.getMetaInfoDef().getTagsList()))
                                .collect(Collectors.joining(", "))));
    }

    SavedGraph read() {
        List<Entry> entries = new ArrayList<>();
        new TreeMap<>(meta.getSignatureDefMap()).forEach((name, signature) -> {
            if (!name.startsWith("__saved_model_")) {
                entries.add(Signatures.entry(graph, name, signature));
            }
        });
        if (entries.isEmpty()) {
            throw new TenonException(
                    ErrorCode.UNSUPPORTED_FORMAT,
                    "the SavedModel has no signatures; write it with model.export, or pass signatures to tf.saved_model.save");
        }
        Map<String, Tensor> assets = assets();
        List<SavedGraph.Step> setUp = new ArrayList<>();
        boolean restores = needsRestoring(entries);
        String init = initOp();
        if (init != null) {
            setUp.add(new SavedGraph.Step(
                    "the model's init op failed; are its assets complete?",
                    assets,
                    Endpoint.parse(init).node()));
        }
        Map<Entry, String> unsupported = new HashMap<>();
        List<String> roots = new ArrayList<>();
        for (Entry entry : entries) {
            String reason = MissingKernels.explain(graph.needed(entry.roots(), entry.feeds()), graph.library());
            if (reason != null) {
                unsupported.put(entry, reason);
            } else {
                roots.addAll(entry.roots());
                roots.addAll(entry.feeds());
            }
        }
        if (unsupported.size() == entries.size()) {
            throw new TenonException(
                    ErrorCode.UNSUPPORTED_OPERATION, Objects.requireNonNull(unsupported.get(entries.getFirst())));
        }
        setUp.addAll(TableInitializers.find(
                graph,
                graph.needed(
                        Stream.concat(roots.stream(), Stream.ofNullable(init)).toList(), List.of()),
                assets));
        for (SavedGraph.Step step : setUp) {
            roots.add(step.target());
            roots.addAll(step.feeds().keySet());
        }
        GraphIndex extended = graph;
        if (restores) {
            SaverDef saver = meta.getSaverDef();
            GraphIndex partial =
                    PartialRestore.tryAddTo(graph, saver.getRestoreOpName(), graph.needed(roots, List.of()));
            String target = partial == null ? saver.getRestoreOpName() : PartialRestore.TARGET;
            extended = partial == null ? graph : partial;
            Map<String, Tensor> feeds = new HashMap<>(assets);
            feeds.put(
                    saver.getFilenameTensorName(),
                    Tensor.scalar(directory.resolve("variables/variables").toString()));
            setUp.addFirst(new SavedGraph.Step("the variables directory is incomplete or corrupt", feeds, target));
            roots.add(target);
            roots.addAll(feeds.keySet());
        }
        List<Entry.Port> inputs =
                entries.stream().flatMap(entry -> entry.inputs().stream()).toList();
        return new SavedGraph(Preparation.prepare(extended, roots, inputs), entries, unsupported, setUp);
    }

    private boolean needsRestoring(List<Entry> entries) {
        if (meta.getSaverDef().getRestoreOpName().isEmpty()) {
            return false;
        }
        Path variables = directory.resolve("variables");
        if (Files.exists(variables.resolve("variables.index"))) {
            return true;
        }
        if (entries.stream()
                .flatMap(entry -> graph.needed(entry.roots(), entry.feeds()).stream())
                .anyMatch(StateUse::isVariable)) {
            String missing = Files.isDirectory(variables) ? "variables/variables.index" : "the variables directory";
            throw new TenonException(
                    ErrorCode.CORRUPT_FILE,
                    missing + " is missing, and the model needs it; copy the whole SavedModel directory");
        }
        return false;
    }

    private Map<String, Tensor> assets() {
        List<AssetFileDef> assets = new ArrayList<>(meta.getAssetFileDefList());
        if (assets.isEmpty()) {
            for (Any packed : collection("saved_model_assets").getAnyList().getValueList()) {
                try {
                    assets.add(AssetFileDef.parseFrom(packed.getValue()));
                } catch (InvalidProtocolBufferException e) {
                    throw file.corrupt("an asset can't be read");
                }
            }
        }
        Map<String, Tensor> feeds = new HashMap<>();
        for (AssetFileDef asset : assets) {
            feeds.put(
                    asset.getTensorInfo().getName(),
                    Tensor.scalar(directory.resolve("assets") + "/" + asset.getFilename()));
        }
        return feeds;
    }

    private @Nullable String initOp() {
        SignatureDef signature = meta.getSignatureDefOrDefault(INIT_SIGNATURE, SignatureDef.getDefaultInstance());
        if (signature.containsOutputs(INIT_SIGNATURE)) {
            return signature.getOutputsOrThrow(INIT_SIGNATURE).getName();
        }
        return Stream.of("saved_model_main_op", "legacy_init_op")
                .flatMap(key -> collection(key).getNodeList().getValueList().stream())
                .findFirst()
                .orElse(null);
    }

    private CollectionDef collection(String key) {
        return meta.getCollectionDefOrDefault(key, CollectionDef.getDefaultInstance());
    }
}
