/**
 * Gets native libraries out of their jars and into the process. A runtime describes its libraries as a {@link
 * dev.tenon.raw.loader.NativeBundle}; {@link dev.tenon.raw.loader.Extract} fills the cache ahead of time.
 */
package dev.tenon.raw.loader;
