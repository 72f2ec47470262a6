package dev.tenon;

/**
 * What Tenon holds at one moment, over the whole process. Immutable.
 *
 * @param openModels models whose memory is not yet freed
 * @param openContexts eager contexts whose memory is not yet freed
 * @param callsInFlight model calls that are running
 * @param nativeBytes the weights and saved graphs of the open models; the runtimes' working memory is not counted
 */
public record Usage(int openModels, int openContexts, int callsInFlight, long nativeBytes) {}
