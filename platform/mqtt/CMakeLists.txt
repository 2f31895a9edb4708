redtag_folder(mqtt USES platform PRIVATE ext::paho ext::openssl)
