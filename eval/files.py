from shkobba_env.system.files import prepare_folder, replace_files

__all__ = ["prepare_folder", "replace_files"]
