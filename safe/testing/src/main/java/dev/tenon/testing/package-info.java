/** What the tests of several modules share: the model corpus, tensor assertions, child JVMs and leak checks. */
package dev.tenon.testing;
