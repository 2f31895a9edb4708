redtag_folder(hub_trust USES hub_commands PRIVATE mqtt ext::sodium)
