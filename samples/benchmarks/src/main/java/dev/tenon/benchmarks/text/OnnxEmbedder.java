package dev.tenon.benchmarks.text;

import ai.djl.huggingface.tokenizers.Encoding;
import ai.djl.huggingface.tokenizers.HuggingFaceTokenizer;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import java.io.IOException;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The usual way without Tenon: DJL's tokenizer pads a batch, ONNX Runtime runs it, and Java pools and normalizes. */
final class OnnxEmbedder implements AutoCloseable {
    private final OrtEnvironment environment = OrtEnvironment.getEnvironment();
    private final OrtSession session;
    private final HuggingFaceTokenizer tokenizer;

    OnnxEmbedder(Path modelFile, Path tokenizerFile) throws IOException, OrtException {
        session = environment.createSession(modelFile.toString());
        tokenizer = HuggingFaceTokenizer.newInstance(tokenizerFile, Map.of("padding", "true", "maxLength", "256"));
    }

    float[][] embed(List<String> texts) {
        Encoding[] encodings = tokenizer.batchEncode(texts);
        try (OnnxTensor ids = createTensor(encodings, Encoding::getIds);
                OnnxTensor mask = createTensor(encodings, Encoding::getAttentionMask);
                OnnxTensor types = createTensor(encodings, Encoding::getTypeIds);
                OrtSession.Result result =
                        session.run(Map.of("input_ids", ids, "attention_mask", mask, "token_type_ids", types))) {
            OnnxTensor hidden = (OnnxTensor) result.get(0);
            int width = (int) hidden.getInfo().getShape()[2];
            FloatBuffer values = hidden.getFloatBuffer();
            return Stream.of(encodings)
                    .map(encoding -> pool(values, encoding.getAttentionMask(), width))
                    .toArray(float[][]::new);
        } catch (OrtException e) {
            throw new IllegalStateException(e);
        }
    }

    private OnnxTensor createTensor(Encoding[] encodings, Function<Encoding, long[]> getRow) throws OrtException {
        return OnnxTensor.createTensor(
                environment, Stream.of(encodings).map(getRow).toArray(long[][]::new));
    }

    /** Consumes one text's rows of {@code hidden}. Normalizing makes the division by the length unnecessary. */
    private static float[] pool(FloatBuffer hidden, long[] mask, int width) {
        float[] sum = new float[width];
        float[] row = new float[width];
        for (long isReal : mask) {
            hidden.get(row);
            for (int i = 0; isReal != 0 && i < width; i++) {
                sum[i] += row[i];
            }
        }
        float norm = (float) Math.sqrt(
                IntStream.range(0, width).mapToDouble(i -> sum[i] * sum[i]).sum());
        for (int i = 0; i < width; i++) {
            sum[i] /= norm;
        }
        return sum;
    }

    @Override
    public void close() throws OrtException {
        tokenizer.close();
        session.close();
    }
}
