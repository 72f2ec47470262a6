package dev.tenon.image;

/** The channels of a tensor, whatever those of the image. Alpha is dropped. */
public enum Channels {
    /** Red, green and blue. A grey image has its value in all three. */
    RGB,
    /** Blue, green and red, as in OpenCV. */
    BGR,
    /** One channel: the ITU-R 601 luma. */
    GREY;

    int getCount() {
        return this == GREY ? 1 : 3;
    }
}
