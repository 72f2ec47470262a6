/** Times text to vector and tokenization on all-MiniLM-L6-v2, beside ONNX Runtime, LangChain4j and DJL. */
package dev.tenon.benchmarks.text;
