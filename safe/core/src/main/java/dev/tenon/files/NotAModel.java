package dev.tenon.files;

import dev.tenon.files.FileException.Problem;

/** What users bring in place of a model, and what they should do about it. */
public enum NotAModel {
    EMPTY(Problem.CORRUPT, "an empty file; save or copy the model again"),
    LFS_POINTER(Problem.CORRUPT, "a Git LFS pointer in place of the model's data; run git lfs pull"),
    WEB_PAGE("a web page, perhaps from a download that failed; download the file itself"),
    TORCH_WEIGHTS("a torch.save file of weights (a state dict or checkpoint) with no model code; load them into the"
            + " model in Python, and " + Remedy.TORCH),
    TORCH_PICKLE("a torch.save pickle, which needs its Python classes; " + Remedy.TORCH),
    TORCH_LEGACY("a torch.save file in the old pickle format, which holds no model code; " + Remedy.TORCH),
    TORCH_PACKAGE("a torch.package archive, which needs Python; " + Remedy.TORCH),
    TORCH_UNPACKED("a PyTorch archive that was unzipped; load the .pt or .pt2 file itself"),
    TORCH_MOBILE("an ExecuTorch or PyTorch Mobile file; " + Remedy.TORCH),
    AOT_INDUCTOR("an AOTInductor package, which holds machine code in place of a graph; save the exported program"
            + " with torch.export.save"),
    OLD_EXPORT("a torch.export file in the layout of PyTorch 2.7 or older; save it again with torch.export.save in"
            + " PyTorch 2.10"),
    SHARED_LIBRARY("a shared library; for one from AOTInductor, save the exported program with torch.export.save"),
    PICKLE("a Python pickle, which needs Python; " + Remedy.EITHER),
    KERAS_ARCHIVE("a Keras archive; " + Remedy.KERAS),
    KERAS_HDF5("a Keras HDF5 file; " + Remedy.KERAS),
    CHECKPOINT("a TensorFlow checkpoint, which holds weights with no graph; " + Remedy.CHECKPOINT),
    META_GRAPH("the MetaGraphDef of a TensorFlow checkpoint; " + Remedy.CHECKPOINT),
    TFLITE(
            "a TensorFlow Lite (TFLite) model; load the SavedModel that it was converted from, as model.export writes it"),
    ONNX("an ONNX model; run it with ONNX Runtime, or go back to the original, and " + Remedy.EITHER),
    GGUF("a GGUF file for llama.cpp; from the original model, " + Remedy.TORCH),
    SAFETENSORS("a safetensors file, which holds weights with no model code; read it with SafeTensors, or load it into"
            + " the model in Python and " + Remedy.TORCH),
    NUMPY("a NumPy file of arrays, not a model; read it with Npy or Npz"),
    JSON("JSON, perhaps a model's configuration or a TensorFlow.js model; " + Remedy.EITHER),
    TARBALL("a tar or gzip archive; unpack it, or pack the model as a zip"),
    UNKNOWN("not a SavedModel, GraphDef, TorchScript or torch.export file, or its start is corrupt; " + Remedy.EITHER);

    private final Problem code;
    private final String description;

    NotAModel(String description) {
        this(Problem.UNSUPPORTED, description);
    }

    NotAModel(Problem code, String description) {
        this.code = code;
        this.description = description;
    }

    /** The error for {@code subject}, which is "it" or the quoted name of a file inside what the user gave. */
    public FileException refuse(String subject) {
        return new FileException(code, subject + " is " + description);
    }

    private static final class Remedy {
        static final String TORCH = "save the model with torch.export.save or torch.jit.save";
        static final String KERAS = "load it in Python, and write a SavedModel with model.export(directory)";
        static final String CHECKPOINT =
                "restore it in Python, and write a SavedModel with model.export or tf.saved_model.save";
        static final String EITHER =
                "save a PyTorch model with torch.export.save or torch.jit.save, or a Keras model with model.export";
    }
}
