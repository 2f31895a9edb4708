redtag_folder(hub_core USES hub_database lists transfer mqtt PRIVATE ext::curl ext::sodium)
