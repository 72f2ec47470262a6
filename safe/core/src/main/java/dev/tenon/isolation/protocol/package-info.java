/** What the application and a worker share: the transport, the encoding of values, and the private directories. */
package dev.tenon.isolation.protocol;
