/** Native memory: mappings, and access by address. */
package dev.tenon.executor.memory;
