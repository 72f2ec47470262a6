/** Tenon's text models behind LangChain4j's interfaces. */
package dev.tenon.langchain4j;
