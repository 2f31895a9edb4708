redtag_folder(terminal USES platform PRIVATE ext::cli11)
