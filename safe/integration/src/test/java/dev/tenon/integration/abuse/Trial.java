package dev.tenon.integration.abuse;

/** One attempt to break a model. It may end in a result or in a documented exception. */
record Trial(String description, Action action) {
    interface Action {
        void run() throws Exception;
    }
}
